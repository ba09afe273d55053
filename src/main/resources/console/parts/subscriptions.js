// How subscriptions are shown wherever they are listed.
import { topicOf } from '../api/arn.js';
import { amount, badge, table } from '../ui/blocks.js';
import { h } from '../ui/dom.js';
import { endpointName, resourceLink } from '../ui/links.js';

/** @typedef {import('../api/admin.js').SubscriptionStats} SubscriptionStats */

const CONDITIONS = {
  FAILING: { label: 'Failing', tone: 'bad' },
  KEEPING: { label: 'Needs a redrive', tone: 'warn' },
  PENDING: { label: 'Unconfirmed', tone: 'warn' },
  PAUSED: { label: 'Paused', tone: 'info' },
  CANCELLED: { label: 'Cancelled', tone: 'info' },
  HEALTHY: { label: 'Healthy', tone: 'good' },
};

/** @param {SubscriptionStats} subscription */
export const toneOf = ({ condition }) => CONDITIONS[condition].tone;

/** @param {SubscriptionStats} subscription */
export const conditionBadge = ({ condition, breakerOpen }) =>
  badge(breakerOpen ? 'Breaker open' : CONDITIONS[condition].label, CONDITIONS[condition].tone);

/** @param {SubscriptionStats} subscription */
export const subscriptionLink = ({ arn, endpoint }) => resourceLink(arn, endpointName(endpoint));

/** @param {SubscriptionStats[]} subscriptions */
export const subscriptionTable = (subscriptions) =>
  table([
    { title: 'State', cell: conditionBadge },
    { title: 'Endpoint', cell: (row) => [subscriptionLink(row), row.lastFailure && h('small.reason', row.lastFailure)] },
    { title: 'Topic', cell: (row) => resourceLink(topicOf(row.arn)) },
    { title: 'Waiting', numeric: true, cell: (row) => amount(row.waiting) },
    { title: 'Kept', numeric: true, cell: (row) => amount(row.kept, 'bad') },
    { title: 'Dead letters', numeric: true, cell: (row) => amount(row.deadLetters ?? 0, 'bad') },
  ], subscriptions);
