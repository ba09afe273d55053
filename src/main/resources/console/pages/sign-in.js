import { useKey } from '../api/session.js';
import { identify } from '../api/sts.js';
import { h } from '../ui/dom.js';
import { fieldSet } from '../ui/fields.js';
import { form } from '../ui/form.js';

/** AWS's own wording speaks of tokens and signatures, which nobody has typed here. */
const REFUSALS = new Map([
  ['InvalidClientTokenId', 'This server has no such access key id.'],
  ['SignatureDoesNotMatch', 'The secret does not belong to this key, or a proxy has changed the request’s Host header.'],
]);

/** @returns {Promise<void>} once the server has accepted a key */
export const signIn = (body) =>
  new Promise((signedIn) => {
    const { elements, inputs, read } = fieldSet([
      { name: 'id', label: 'Access key id', required: true, autocomplete: 'username' },
      { name: 'secret', label: 'Secret access key', type: 'password', required: true, autocomplete: 'current-password' },
    ]);
    const send = async () => {
      const key = { id: read().id.trim(), secret: read().secret.trim() };
      // The id is sent, so a secret that was pasted in its place must not be. Generated secrets have 40 characters.
      if (!/^[!-~]+$/.test(key.id) || /^[A-Za-z0-9+/]{40}$/.test(key.id)) {
        throw new Error('That is not an access key id. It is the shorter of the two, aws_access_key_id in a credentials file.');
      }
      await useKey(key, identify).catch((error) => {
        throw REFUSALS.has(error.code) ? new Error(REFUSALS.get(error.code)) : error;
      });
      signedIn();
    };
    body.replaceChildren(h('main.sign-in', h('div.card',
      h('h1.brand', h('img', { src: 'bell.svg', alt: '' }), 'Sign in to Belfry'),
      form(elements, h('button.primary', 'Sign in'), send),
      h('p.muted', 'The first key is in the file ', h('code', 'credentials'), ' in the server’s data folder. ',
        'The secret signs requests in this tab, and is never sent or stored.'))));
    inputs.id.focus();
  });
