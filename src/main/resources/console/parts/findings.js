// What the doctor has found.
import { SERVER_URL } from '../api/server.js';
import { badge } from '../ui/blocks.js';
import { h } from '../ui/dom.js';
import { count, sentence } from '../ui/format.js';
import { resourceLink } from '../ui/links.js';

const TONES = { FAULT: 'bad', WARNING: 'warn', HINT: 'plain' };

/** How many findings of this severity there are, with those that the report has left out. */
export const countOf = ({ findings, counts }, severity) =>
  [...new Set(findings.filter((each) => each.severity === severity).map((each) => each.problem))]
    .reduce((sum, problem) => sum + counts[problem], 0);

/** Faults and warnings, with the hints folded away. */
export function findingList(report) {
  const hints = report.findings.filter(({ severity }) => severity === 'HINT');
  const left = Object.values(report.counts).reduce((sum, each) => sum + each, 0) - report.findings.length;
  return [
    h('ul.items', report.findings.filter(({ severity }) => severity !== 'HINT').map(finding)),
    hints.length > 0 && h('details.more', h('summary', count(countOf(report, 'HINT'), 'hint')), h('ul.items', hints.map(finding))),
    left > 0 && h('p.footnote', `${count(left, 'more finding')} of these kinds. `, h('code', 'belfry doctor'), ' lists more.'),
  ];
}

const finding = ({ problem, severity, resource, detail, fix, commands }) =>
  h('li', { key: `${problem} ${resource}` },
    badge(sentence(severity), TONES[severity]),
    h('div',
      h('div.title', h('strong', sentence(problem)), resourceLink(resource)),
      h('p', detail),
      h('details.fix', h('summary', 'How to fix it'), h('p', fix), commands.map((command) => h('pre', { tabindex: 0 }, aimedHere(command))))));

/** Otherwise a pasted command would go to AWS, or to another Belfry. */
const aimedHere = (command) => `${command} --endpoint-url ${SERVER_URL}`;
