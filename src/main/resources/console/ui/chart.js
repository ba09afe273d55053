import uPlot from '../vendor/uplot.js';
import { h } from './dom.js';
import { compact, number } from './format.js';
import { colour } from './theme.js';

const HEIGHT = 170;
const WHOLE_STEPS = Array.from({ length: 12 }, (_, power) => [1, 2, 5].map((step) => step * 10 ** power)).flat();
const TIME_STEPS = [1, 2, 5, 15, 30, 60, 180, 360, 720, 1440, 2880].map((minutes) => 60 * minutes);

const timeOf = (seconds, withDay) =>
  new Date(1000 * seconds).toLocaleString('en-GB', { weekday: withDay ? 'short' : undefined, hour: '2-digit', minute: '2-digit' });

/**
 * Lines over time. The legend shows the values under the pointer, or else the highest.
 * @param {AbortSignal} signal
 * @param {string} title
 * @param {{label: string, tone: string}[]} series
 * @returns {HTMLElement & {show: (data: number[][]) => void}}
 */
export function chart(signal, title, series) {
  const area = h('div', { role: 'img' });
  const axis = { stroke: () => colour('muted'), font: '11px Inter, system-ui, sans-serif', ticks: { show: false } };
  const pointedOrPeak = (plot, value, line, index) => number(index == null ? Math.max(0, ...plot.data[line]) : value);
  const plot = new uPlot({
    width: 300,
    height: HEIGHT,
    legend: { markers: { width: 0, fill: (_, line) => `var(--${series[line - 1].tone})` } },
    cursor: { y: false, drag: { x: false } },
    scales: { y: { range: (_, least, most) => [0, Math.max(4, most * 1.1)] } },
    axes: [
      { ...axis, size: 28, space: 80, incrs: TIME_STEPS, grid: { show: false }, values: (_, times) => times.map((time) => timeOf(time, times.at(-1) - times[0] > 86_400)) },
      { ...axis, size: 44, incrs: WHOLE_STEPS, grid: { stroke: () => colour('line'), width: 1 }, values: (_, values) => values.map(compact) },
    ],
    series: [
      { label: 'Values', value: (_, time) => (time == null ? 'highest' : `at ${timeOf(time)}`) },
      ...series.map(({ label, tone }) => ({
        label,
        width: 2,
        stroke: () => colour(tone),
        fill: () => `${colour(tone)}14`,
        points: { show: false },
        value: pointedOrPeak,
      })),
    ],
  }, [[], ...series.map(() => [])], area);

  const sizes = new ResizeObserver(() => plot.setSize({ width: area.clientWidth, height: HEIGHT }));
  sizes.observe(area);
  addEventListener('themechange', () => plot.redraw(), { signal });
  signal.addEventListener('abort', () => {
    sizes.disconnect();
    plot.destroy();
  });

  const show = (data) => {
    plot.setData(data);
    area.ariaLabel = series.map(({ label }, index) => `${label}: at most ${number(Math.max(...data[index + 1]))}`).join('; ');
  };
  return Object.assign(h('figure.chart', h('figcaption', title), area), { show });
}
