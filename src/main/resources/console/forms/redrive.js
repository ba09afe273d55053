// Sending undelivered messages again, or giving up on them.
import { admin } from '../api/admin.js';
import { nameOf } from '../api/arn.js';
import { startMove } from '../api/sqs.js';
import { openForm } from '../ui/dialog.js';

export const SOURCES = { KEPT: 'Kept deliveries', DEAD_LETTER_QUEUE: 'Dead letters', ARCHIVE: 'The topic’s archive' };

const RATE = { name: 'rate', label: 'At most, a second', type: 'number' };
const numberIn = (text) => (text ? Number(text) : undefined);
const millisIn = (text) => (text ? new Date(text).getTime() : undefined);

/**
 * @param {string} subscription
 * @param {keyof SOURCES} source the one to offer first
 * @param {() => void} [after] once it has started
 */
export const openRedrive = (subscription, source, after) =>
  openForm({
    title: 'Redrive',
    text: 'The messages go to this subscription alone. What fails again stays where it is.',
    fields: [
      { name: 'source', label: 'From', options: SOURCES, value: source },
      { name: 'since', label: 'Since', type: 'datetime-local' },
      { name: 'until', label: 'Until', type: 'datetime-local' },
      RATE,
      { name: 'toTopic', label: 'Offer them to all of the topic’s subscriptions instead', type: 'checkbox' },
    ],
    action: 'Start',
    submit: ({ source: chosen, since, until, rate, toTopic }) =>
      admin('StartRedrive', { subscription, source: chosen, sinceMillis: millisIn(since), untilMillis: millisIn(until), perSecond: numberIn(rate), toTopic }),
    after,
  });

export const openMoveBack = (queue) =>
  openForm({
    title: `Redrive ${nameOf(queue)}`,
    text: 'Each message goes back to the queue that it came from.',
    fields: [RATE],
    action: 'Start',
    submit: ({ rate }) => startMove(queue, numberIn(rate)),
  });

/** @param {string} [messageId] without it, all of the subscription's */
export const openDiscard = (arn, messageId) =>
  openForm({
    title: messageId ? 'Discard this delivery?' : 'Discard all kept deliveries?',
    text: `${messageId ? `Message ${messageId}` : 'What is kept for this subscription'} is deleted for good, and never delivered.`,
    action: 'Discard',
    danger: true,
    submit: () => admin('DiscardUndelivered', { arn, messageId }),
  });

export const openDiscardWaiting = (subscription) =>
  openForm({
    title: 'Discard all waiting deliveries?',
    text: 'What waits for this subscription is deleted for good, and never delivered. Attempts that are under way go on.',
    action: 'Discard',
    danger: true,
    submit: () => admin('DiscardWaiting', { subscription }),
  });
