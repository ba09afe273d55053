// Numbers and times in words.
import { now } from '../api/server.js';

const WHOLE = new Intl.NumberFormat('en');
const COMPACT = new Intl.NumberFormat('en', { notation: 'compact', maximumFractionDigits: 1 });
const UNITS = [[86_400, 'd'], [3600, 'h'], [60, 'min'], [1, 's']];

export const number = (value) => WHOLE.format(value);
export const compact = (value) => COMPACT.format(value);
export const count = (value, noun, plural = `${noun}s`) => `${number(value)} ${value === 1 ? noun : plural}`;

/** @param {number | undefined} perSecond undefined until two readings have been taken */
export const rate = (perSecond) => (perSecond === undefined ? '–' : `${compact(perSecond)}/s`);

export function duration(millis) {
  const [size, unit] = UNITS.find(([seconds]) => millis >= 1000 * seconds) ?? [0.001, 'ms'];
  const amount = millis / 1000 / size;
  return `${amount < 10 ? compact(amount) : Math.round(amount)} ${unit}`;
}

/** @param {string | number} time */
export function relative(time) {
  const seconds = Math.round((now() - new Date(time)) / 1000);
  if (seconds === 0) {
    return 'now';
  }
  const [size, unit] = UNITS.find(([least]) => Math.abs(seconds) >= least);
  const span = `${Math.floor(Math.abs(seconds) / size)} ${unit}`;
  return seconds > 0 ? `${span} ago` : `in ${span}`;
}

export const clockTime = (time) =>
  new Date(time).toLocaleTimeString('en-GB', { hour: '2-digit', minute: '2-digit', second: '2-digit', fractionalSecondDigits: 3 });

/** "Queue missing" for QUEUE_MISSING. */
export const sentence = (constant) => constant[0].toUpperCase() + constant.slice(1).toLowerCase().replaceAll('_', ' ');

/** For a JSON setting, which is to be edited. Big numbers would not survive parsing, so such a text stays as it is. */
export function indented(json) {
  try {
    const value = JSON.parse(json);
    return JSON.stringify(value) === json ? JSON.stringify(value, null, 2) : json;
  } catch {
    return json;
  }
}
