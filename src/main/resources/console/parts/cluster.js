import { count } from '../ui/format.js';

/**
 * @param {{nodes: object[], shards: object[]}} cluster as DescribeCluster gives it; a single server has no nodes
 * @returns {{grave: boolean, detail: string}} with an empty detail if all is well
 */
export function clusterTrouble({ nodes, shards }) {
  const silent = nodes.filter(({ answers }) => !answers).length;
  const idle = shards.filter(({ serving }) => !serving).length;
  const bare = shards.filter(({ standby }) => !standby).length;
  const detail = [
    silent > 0 && `${count(silent, 'node')} silent`,
    idle > 0 && `${count(idle, 'shard')} not serving`,
    bare > 0 && `${count(bare, 'shard')} without a standby`,
  ].filter(Boolean).join(' · ');
  return { grave: silent > 0 || idle > 0, detail };
}
