import { nullIfMissing } from '../api/http.js';
import { empty } from '../ui/blocks.js';
import { h } from '../ui/dom.js';
import { live } from '../ui/live.js';

/**
 * The live part that shows a page's topic or queue. While that does not exist, the style sheet hides the rest of the page.
 * @param {'topic' | 'queue'} kind
 */
export const whileItExists = (signal, kind, load, view) =>
  live(signal, () => load().catch(nullIfMissing), (answer) =>
    answer ? view(answer) : h('div.card.missing', { key: 'missing' }, empty(`There is no such ${kind}`, 'It has been deleted, or is another account’s.')));
