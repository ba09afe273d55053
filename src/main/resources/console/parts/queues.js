import { isFifo, regionOf } from '../api/arn.js';
import { amount, badge, table } from '../ui/blocks.js';
import { h } from '../ui/dom.js';
import { duration, rate } from '../ui/format.js';
import { resourceLink } from '../ui/links.js';

/** @param {import('../api/admin.js').QueueStats} queue */
export const oldestOf = ({ visible, oldestSeconds }) => (visible > 0 ? duration(1000 * Math.max(1, oldestSeconds)) : '–');

/**
 * @param {import('../api/admin.js').Listing<import('../api/admin.js').QueueStats>} listing
 * @param {import('../ui/rates.js').Rates} rates
 */
export const queueTable = ({ items, atMillis }, rates) =>
  table([
    { title: 'Queue', cell: (row) => [resourceLink(row.arn), isFifo(row.arn) && badge('FIFO'), row.holdsDeadLetters && badge('Dead letters', row.visible > 0 ? 'bad' : 'plain')] },
    { title: 'Region', cell: (row) => h('span.muted.unbroken', regionOf(row.arn)) },
    { title: 'Visible', numeric: true, cell: (row) => amount(row.visible, row.holdsDeadLetters && 'bad') },
    { title: 'In flight', numeric: true, cell: (row) => amount(row.inFlight) },
    { title: 'Delayed', numeric: true, cell: (row) => amount(row.delayed) },
    { title: 'Oldest', numeric: true, cell: oldestOf },
    { title: 'Sent', numeric: true, cell: (row) => rate(rates.of(`sent ${row.arn}`, row.sent, atMillis)) },
    { title: 'Deleted', numeric: true, cell: (row) => rate(rates.of(`deleted ${row.arn}`, row.deleted, atMillis)) },
  ], items);
