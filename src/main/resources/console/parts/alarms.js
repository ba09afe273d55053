import { badge, moment } from '../ui/blocks.js';
import { h } from '../ui/dom.js';
import { resourceLink } from '../ui/links.js';

const SERVICES = new Map([['TopicName', 'sns'], ['QueueName', 'sqs']]);

/** @param {object[]} alarms as DescribeAlarms gives them */
export const alarmList = (alarms) => h('ul.items', alarms.map(alarm));

function alarm(given) {
  const { AlarmArn, AlarmName, AlarmDescription, StateReason, StateUpdatedTimestamp } = given;
  return h('li', { key: AlarmArn },
    badge('Alarm', 'bad'),
    h('div',
      h('div.title', h('strong', AlarmName), watchedBy(given).map((arn) => resourceLink(arn)), h('span.muted', moment(new Date(1000 * StateUpdatedTimestamp).toISOString()))),
      AlarmDescription ? [h('p', AlarmDescription), h('details.fix', h('summary', 'The measurement'), h('p', StateReason))] : h('p', StateReason)));
}

/** @returns {string[]} the ARNs of its topics and queues */
function watchedBy({ AlarmArn, Dimensions = [], Metrics = [] }) {
  const [, partition, , region, account] = AlarmArn.split(':');
  const arns = [...Dimensions, ...Metrics.flatMap(({ MetricStat }) => MetricStat?.Metric.Dimensions ?? [])]
    .filter(({ Name }) => SERVICES.has(Name))
    .map(({ Name, Value }) => ['arn', partition, SERVICES.get(Name), region, account, Value].join(':'));
  return [...new Set(arns)];
}
