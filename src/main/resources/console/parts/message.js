import { h } from '../ui/dom.js';

const PREVIEW_LENGTH = 200;

/** Unseen, these characters would show the text after them in another order than it was sent. */
const undisguised = (text) => text.replace(/[\u202a-\u202e\u2066-\u2069]/g, (mark) => `\\u${mark.charCodeAt(0).toString(16)}`);

/**
 * A message as one line, which opens to show the whole of it.
 * @param {object} message
 * @param {string} message.key
 * @param {import('../ui/dom.js').Child} message.lead what stands before the text
 * @param {string} message.text
 * @param {string} [message.preview] what the line shows, if not the text
 * @param {import('../ui/dom.js').Child} [message.aside]
 * @param {Record<string, import('../ui/dom.js').Child>} [message.facts] those without a value are left out
 * @param {import('../api/admin.js').Attributes} [message.attributes]
 * @param {import('../ui/dom.js').Child} [message.actions]
 */
export const messageLine = ({ key, lead, text, preview = text, aside, facts = {}, attributes = {}, actions }) =>
  h('details.message', { key },
    h('summary', lead, h('span.preview', undisguised(preview.slice(0, PREVIEW_LENGTH))), h('span.aside', aside)),
    h('div.whole',
      h('dl.facts',
        Object.entries(facts).map(([name, value]) => value != null && [h('dt', name), h('dd', value)]),
        Object.entries(attributes).map(([name, { type, value }]) => [h('dt', h('code', name)), h('dd', h('code', undisguised(value)), ' ', h('small', type))])),
      text ? h('pre', { tabindex: 0 }, undisguised(text)) : h('p.muted', 'The text was too large to remember.'),
      actions && h('div.row', actions)));
