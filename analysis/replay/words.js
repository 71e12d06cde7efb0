// A lost packet's story, in sentences.

const CAUSES = new Map([
  ["jammed", "a jammer was radiating on its channel"],
  ["collided", "another user sent on the same channel"],
  ["faded", "the signal arrived too weak"],
  ["sender_died", "its sender's battery was empty"],
  ["head_died", "its cluster head's battery was empty"],
  ["channel_busy", "the channel was busy at every try"],
  ["lost_to_head", "the frame did not reach the cluster head"],
  ["lost_to_base", "the frame did not reach the base station"],
  ["slot_shared", "a malicious head had given its slot to other sensors too"],
  ["rejected", "its receiver rejected it"],
  ["misbehaviour", "an attacker dropped it"],
  ["no_route", "there was no route"],
  ["dead_end", "no neighbour could take it further"],
  ["hop_limit", "it had used up its hops"],
  ["loop", "it ran in a loop"],
  ["link", "the link to the next node failed"],
  ["retry_limit", "its sender gave up after too many tries"],
  ["queue", "a queue was full"],
  ["departed", "a node that it needed had left"],
  ["wormhole", "a wormhole had feigned the link that it needed"],
  ["late", "it did not arrive in time"],
  ["decoy", "it was sent to a decoy"],
  ["unfinished", "the episode ended first"],
]);

function describeLoss(world, { path, destination, time, ended, channel, group }) {
  const [source, last] = [path[0], path.at(-1)].map((node) => world.nameOf(node, time));
  const on = channel === null ? "" : ` on channel ${channel}`;
  const cause = CAUSES.get(group.fate) ?? `of "${group.fate.replaceAll("_", " ")}"`;
  return (
    `At ${number(time, 3)} s, ${source} sent a packet (${group.kind}) to ${world.nameOf(destination, time)}${on}. ` +
    `Its path was ${path.map((node) => node.id).join(" → ")}. ` +
    `It was lost at ${last} at ${number(ended, 3)} s, because ${cause}.`
  );
}
