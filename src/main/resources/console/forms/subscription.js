// Making, changing and ending a subscription.
import { admin } from '../api/admin.js';
import { nameOf, queueArn, topicOf } from '../api/arn.js';
import { setSubscriptionAttribute, subscribe, subscriptionAttributes, unsubscribe } from '../api/sns.js';
import { admitTopic } from '../api/sqs.js';
import { openForm } from '../ui/dialog.js';
import { go } from '../ui/links.js';
import { toast } from '../ui/toast.js';
import { oneByOne, openSettings } from './settings.js';

const PROTOCOLS = {
  sqs: 'Queue',
  https: 'HTTPS',
  http: 'HTTP',
  email: 'Email',
  'email-json': 'Email, as JSON',
  sms: 'SMS',
  application: 'Push endpoint',
  lambda: 'Function',
  firehose: 'Stream',
};
const CAN_BE_RAW = ['sqs', 'http', 'https', 'firehose'];
const RAW = { name: 'RawMessageDelivery', label: 'Raw delivery, without the envelope', type: 'checkbox' };

export const openSubscribe = (topic) =>
  openForm({
    title: `Subscribe to ${nameOf(topic)}`,
    fields: [
      { name: 'protocol', label: 'Protocol', options: PROTOCOLS },
      { name: 'endpoint', label: 'Endpoint', required: true, hint: 'A queue’s name, an ARN, a URL, a mail address or a phone number.' },
      { name: 'role', label: 'Role ARN', hint: 'SNS asks for one. Nobody assumes it.', when: ({ protocol }) => protocol === 'firehose' },
      { ...RAW, when: ({ protocol }) => CAN_BE_RAW.includes(protocol) },
      { name: 'admit', label: 'Add this topic to the queue’s access policy', type: 'checkbox', value: true, when: ({ protocol }) => protocol === 'sqs' },
    ],
    action: 'Subscribe',
    async submit({ protocol, endpoint, role, RawMessageDelivery, admit }) {
      const address = protocol === 'sqs' ? queueArn(endpoint.trim(), topic) : endpoint.trim();
      if (admit) {
        await admitTopic(address, topic);
      }
      await subscribe(topic, protocol, address, { ...(RawMessageDelivery && { RawMessageDelivery }), ...(role && { SubscriptionRoleArn: role }) });
    },
    after: () => toast('Subscribed.'),
  });

export async function openEditSubscription(arn) {
  const attributes = await subscriptionAttributes(arn);
  const retries = attributes.Protocol !== 'sqs';
  const fields = [
    CAN_BE_RAW.includes(attributes.Protocol) && RAW,
    { name: 'deadLetters', label: 'Dead-letter queue', hint: 'Its name or ARN. This topic is added to its access policy. Without one, failures are kept.' },
    attributes.Protocol.startsWith('http') && { name: 'DeliveryPolicy', label: 'Delivery policy', type: 'lines', rows: 5 },
    retries && { name: 'Belfry.RetrySeconds', label: 'Go on retrying for, in seconds', type: 'number' },
    retries && { name: 'Belfry.CircuitBreaker', label: 'Circuit breaker', placeholder: '{"failures": 3, "probeSeconds": 10}' },
  ];
  const deadLetters = JSON.parse(attributes.RedrivePolicy ?? '{}').deadLetterTargetArn;
  const save = oneByOne((name, value) => setSubscriptionAttribute(arn, name, value));
  openSettings('Edit the subscription', fields, { ...attributes, deadLetters }, async ({ deadLetters: queue, ...changes }) =>
    save(queue === undefined ? changes : { ...changes, RedrivePolicy: await redrivePolicy(queue.trim(), topicOf(arn)) }));
}

async function redrivePolicy(queue, topic) {
  if (!queue) {
    return '';
  }
  const deadLetterTargetArn = queueArn(queue, topic);
  await admitTopic(deadLetterTargetArn, topic);
  return JSON.stringify({ deadLetterTargetArn });
}

/** SNS's own call refuses a pending subscription, so the admin API ends that. */
export const openUnsubscribe = (arn, pending) =>
  openForm({
    title: 'End this subscription?',
    text: 'It gets no further messages. Those that wait for it are kept.',
    action: 'Unsubscribe',
    danger: true,
    submit: () => (pending ? admin('RemoveSubscription', { subscription: arn }) : unsubscribe(arn)),
    after: () => go('topic', topicOf(arn)),
  });
