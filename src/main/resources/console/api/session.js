// The access key. It stays in this module's memory: it is never sent, stored or exported.
import { now } from './server.js';
import { signedHeaders } from './sigv4.js';

const DEFAULT_ACCOUNT = '000000000000';
const DEV_ACCOUNT_STORED = 'belfry-dev-account';

/** @type {import('./sigv4.js').Key} */
let key;
let who = { account: '', name: '' };

export const caller = () => who;

/**
 * Takes the key, and drops it again if the server does not know it.
 * @param {import('./sigv4.js').Key} given
 * @param {() => Promise<{account: string, name: string}>} identify a signed call
 */
export async function useKey(given, identify) {
  key = given;
  try {
    who = await identify();
  } catch (error) {
    key = undefined;
    throw error;
  }
}

/** A development server verifies nothing, but reads the account and the region from the signature. The choice outlasts a reload. */
export function useDevAccount(account = sessionStorage.getItem(DEV_ACCOUNT_STORED) ?? DEFAULT_ACCOUNT) {
  sessionStorage.setItem(DEV_ACCOUNT_STORED, account);
  key = { id: account, secret: 'dev' };
  who = { account, name: 'root' };
}

/** @param {import('./sigv4.js').Request} request */
export const sign = (request) => signedHeaders(request, key, new Date(now()));
