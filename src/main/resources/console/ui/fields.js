// Labelled inputs.
import { h } from './dom.js';

/**
 * @typedef {object} Field
 * @property {string} name
 * @property {string} label
 * @property {'text' | 'password' | 'number' | 'datetime-local' | 'checkbox' | 'lines'} [type]
 * @property {Record<string, string>} [options] labels by value, which make it a choice
 * @property {string | boolean} [value]
 * @property {string} [hint]
 * @property {string} [placeholder]
 * @property {string} [pattern]
 * @property {string} [autocomplete]
 * @property {boolean} [required]
 * @property {number} [rows]
 * @property {(values: Record<string, any>) => boolean} [when] whether it applies; if not, it is hidden and has no value
 */

let made = 0;

/**
 * The inputs have no names, so a browser could not submit them even if it were asked to.
 * @param {(Field | false)[]} fields
 * @returns {{elements: HTMLElement[], inputs: Record<string, HTMLElement>, read: () => Record<string, any>}}
 */
export function fieldSet(fields) {
  const given = fields.filter(Boolean);
  const inputs = {};
  const elements = given.map(({ name, label, hint, when, ...field }) => {
    const id = `field-${++made}`;
    inputs[name] = inputOf(field, { id, 'aria-describedby': hint && `${id}-hint`, onchange: showThoseThatApply });
    return h('div.field', { class: field.type }, h('label', { for: id }, label), inputs[name], hint && h('small', { id: `${id}-hint` }, hint));
  });
  const read = () =>
    Object.fromEntries(Object.entries(inputs)
      .filter(([, input]) => !input.parentElement.hidden)
      .map(([name, input]) => [name, input.type === 'checkbox' ? input.checked : input.value]));
  function showThoseThatApply() {
    given.forEach(({ when }, index) => (elements[index].hidden = when?.(read()) === false));
  }
  showThoseThatApply();
  return { elements, inputs, read };
}

function inputOf({ type = 'text', options, value, rows = 3, ...attributes }, identity) {
  const common = { autocomplete: 'off', spellcheck: 'false', ...attributes, ...identity };
  if (options) {
    return h('select', common, Object.entries(options).map(([option, label]) => h('option', { value: option, selected: option === value }, label)));
  }
  if (type === 'lines') {
    return h('textarea', { ...common, rows }, value);
  }
  return h('input', { ...common, type, ...(type === 'checkbox' ? { checked: value } : { value }) });
}
