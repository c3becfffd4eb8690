// Generated from room/host/messages.py by `npm run check`.

export type Exchange = ToPlayer | FromPlayer | RoomIntent | ToOwner | FromOwner;
export type ToPlayer = Welcome | Ack | Chat | Status | FeedFrame | Outfit;
/**
 * `look` counts into the looks that the frames have brought since the last whole one.
 *
 * @minItems 7
 */
export type FeedPose = ["actor" | "thing", string, number, number, number, number | null, number];
export type FromPlayer = Hello | Say;
export type RoomIntent = Move | Interact | Equip | Stow | Deposit | Withdraw | Return | UseAbility | Jump | Sit;
/**
 * @minItems 4
 * @maxItems 4
 */
export type ToOwner = [RoomView, Handoff, Health, Problem];
/**
 * @minItems 2
 * @maxItems 2
 */
export type FromOwner = [NewTake, Finish];

/**
 * The token makes its holder this traveler. New actions count on from `seq`.
 */
export interface Welcome {
  kind: "welcome";
  traveler: string;
  name: string;
  token: string;
  world: string;
  seq: number;
}
/**
 * What became of an action. A host sends it only once the action is in its database.
 */
export interface Ack {
  kind: "ack";
  seq: number;
  accepted: boolean;
  text: string;
}
/**
 * Without a traveler, it is the host's own word to this player.
 */
export interface Chat {
  kind: "chat";
  traveler: string | null;
  name: string;
  text: string;
}
export interface Status {
  kind: "status";
  paused: boolean;
  chat_recorded: boolean;
  players: number;
}
/**
 * A `whole` frame replaces all before it. `place` comes only when it has changed.
 *
 * Layers, images and grids go by name; a layer is the JSON list of its strokes.
 */
export interface FeedFrame {
  kind: "frame";
  tick: number;
  whole?: boolean;
  place?: FilmPlace | null;
  looks?: FilmLook[];
  poses?: FeedPose[];
  gone?: ["actor" | "thing", string][];
}
export interface FilmPlace {
  id: string;
  name: string;
  bounds: number[] | null;
  background: string | null;
  layers: string[];
}
export interface FilmLook {
  place: string;
  name: string | null;
  label: string | null;
  shape: "circle" | "diamond" | "square" | "triangle";
  color: string | null;
  sprite: SpriteRef | null;
  width: number;
  depth: number;
  build?: FilmBuild | null;
}
export interface SpriteRef {
  image: string;
  area: [number, number, number, number] | null;
  flip_x?: boolean;
  flip_y?: boolean;
  transpose?: boolean;
  transparent?: string | null;
}
/**
 * `floor` is the height at which its shadow falls on the map, if it has one.
 */
export interface FilmBuild {
  floor: number | null;
  solid?: FilmSolid | null;
  light?: string | null;
  motion?: ("jump" | "sit" | "stand" | "swim" | "walk") | null;
  holder?: string | null;
}
export interface FilmSolid {
  height: number;
  form: "block" | "flat" | "round";
  top?: Fill | null;
  side?: Fill | null;
}
/**
 * What a cell shows. `box` is left, top, width and height, if that is not the cell itself.
 */
export interface Fill {
  color?: string | null;
  sprite?: SpriteRef | null;
  box?: [number, number, number, number] | null;
}
/**
 * `targets` has the nearest first.
 */
export interface Outfit {
  kind: "outfit";
  place: string;
  seq: number;
  health: number;
  full_health: number;
  energy: number;
  full_energy: number;
  ability: AbilityState;
  satchel: Named[];
  equipped: string | null;
  keepsakes: string[];
  targets: Target[];
  heard: Heard | null;
}
/**
 * `channel` and `cooldown` are the shares of them that are left.
 */
export interface AbilityState {
  name: string;
  cost: number;
  channel: number | null;
  cooldown: number;
}
export interface Named {
  id: string;
  name: string;
}
/**
 * `verb` says what interacting does. `holds` is there for a chest that they may open.
 */
export interface Target {
  id: string;
  name: string;
  verb: string;
  holds?: Named[] | null;
}
/**
 * `count` tells one hearing of a line from the next.
 */
export interface Heard {
  speaker: string;
  line: string;
  count: number;
}
/**
 * A player's first message. After it come `Say`, and a room's intents without `traveler`.
 */
export interface Hello {
  kind: "hello";
  name?: string | null;
  token?: string | null;
  earlier_tokens?: string[];
}
export interface Say {
  kind: "say";
  text: string;
}
/**
 * They keep walking this way until another one comes. Zero stops them.
 */
export interface Move {
  kind: "move";
  traveler: string;
  dx: number;
  dy: number;
}
export interface Interact {
  kind: "interact";
  traveler: string;
  seq: number;
  target: string;
}
export interface Equip {
  kind: "equip";
  traveler: string;
  seq: number;
  item: string;
}
export interface Stow {
  kind: "stow";
  traveler: string;
  seq: number;
}
export interface Deposit {
  kind: "deposit";
  traveler: string;
  seq: number;
  chest: string;
  item: string;
}
export interface Withdraw {
  kind: "withdraw";
  traveler: string;
  seq: number;
  chest: string;
  item: string;
}
export interface Return {
  kind: "return";
  traveler: string;
  seq: number;
}
export interface UseAbility {
  kind: "ability";
  traveler: string;
  seq: number;
}
export interface Jump {
  kind: "jump";
  traveler: string;
  seq: number;
}
/**
 * One who sits stands up.
 */
export interface Sit {
  kind: "sit";
  traveler: string;
  seq: number;
}
/**
 * `trouble` says why the room is paused. A removed take is listed while its series lasts.
 */
export interface RoomView {
  world: string;
  revision: string;
  tick: number;
  rate: number;
  players: string[];
  jobs_pending: number;
  trouble: string | null;
  keep_takes: number;
  take_bytes: number;
  chat_cap: number;
  takes: HostedTake[];
}
/**
 * `size` is its use of the budget, or once it is ready the size of its file.
 *
 * `remark` says why it ended by itself, and `message` is that of its verification.
 */
export interface HostedTake {
  id: string;
  name: string;
  series: string;
  status: "finishing" | "interrupted" | "ready" | "recording" | "removed" | "sealed" | "verifying";
  started: number;
  first_tick: number;
  last_tick: number;
  size: number;
  chat: boolean;
  chat_lines: number;
  continues: boolean;
  recovered: boolean;
  jobs_awaited: number;
  remark: string | null;
  verdict: ("damaged" | "diverged" | "incomplete" | "interrupted" | "unsupported" | "verified") | null;
  message: string | null;
}
/**
 * The studio's address, relative to the host's, with a ticket that works once.
 */
export interface Handoff {
  url: string;
}
export interface Health {
  kind: string;
  revision: string;
  faults: number;
  parked: boolean;
  fault_tick: number | null;
  fault_path: string | null;
}
export interface Problem {
  problem: string;
}
/**
 * With the id of a `series`, the take is added to that, after a gap.
 */
export interface NewTake {
  name: string;
  chat?: boolean;
  continues?: boolean;
  series?: string | null;
}
export interface Finish {
  now?: boolean;
}
