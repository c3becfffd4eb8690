// Generated from room/workshop/messages.py by `npm run check`.

export type Exchange = Order | Reply;
export type Order =
  | OpenWorld
  | AskPlace
  | AskAsset
  | AskWorldFile
  | AskObject
  | AddObject
  | MoveObject
  | RemoveObject
  | Undo
  | Redo
  | CheckForm
  | PreviewForm
  | SaveForm
  | StartPlay
  | Branch
  | Step
  | AskProgress
  | StopPlay;
export type Reply = FormChoices | Saved | FeedFrame | ObjectView | Checked | FileReply | Playing | Stepped | Refusal;
/**
 * `look` counts into the looks that the frames have brought since the last whole one.
 *
 * @minItems 7
 */
export type FeedPose = ["actor" | "thing", string, number, number, number, number | null, number];

/**
 * A sample, or else the file in the bytes. Gives `FormChoices` and `Saved`.
 */
export interface OpenWorld {
  kind: "OpenWorld";
  sample?: string | null;
}
/**
 * Gives a whole `FeedFrame` of the saved world.
 */
export interface AskPlace {
  kind: "AskPlace";
  place: string;
}
/**
 * Gives a `FileReply` of what a frame names.
 */
export interface AskAsset {
  kind: "AskAsset";
  name: string;
}
/**
 * Gives a `FileReply` of the saved world.
 */
export interface AskWorldFile {
  kind: "AskWorldFile";
}
/**
 * Gives `ObjectView`.
 */
export interface AskObject {
  kind: "AskObject";
  id: string;
}
/**
 * Gives `Saved`, as the next four do.
 */
export interface AddObject {
  kind: "AddObject";
  object_kind: string;
  place: string;
  /**
   * @minItems 2
   * @maxItems 2
   */
  at: [number, number];
}
export interface MoveObject {
  kind: "MoveObject";
  id: string;
  place: string;
  /**
   * @minItems 2
   * @maxItems 2
   */
  at: [number, number];
}
export interface RemoveObject {
  kind: "RemoveObject";
  id: string;
}
export interface Undo {
  kind: "Undo";
}
export interface Redo {
  kind: "Redo";
}
/**
 * Looks at the form alone, quickly enough for each pause in typing. Gives `Checked`.
 */
export interface CheckForm {
  kind: "CheckForm";
  id: string;
  form: ObjectForm;
}
/**
 * `settings` is JSON as typed, with all that has no control. Only a prop has a `behavior`.
 */
export interface ObjectForm {
  name: string;
  look: string;
  active_finish: string;
  inactive_finish: string;
  settings: string;
  links: {
    [k: string]: string[];
  };
  behavior: BehaviorForm | null;
}
/**
 * What a kind of behavior does not have is None. `script` and `options` are JSON as typed.
 */
export interface BehaviorForm {
  kind: "async-response" | "custom-response" | "graph-response" | "module" | "none" | "sensor-response" | "touch-glow";
  script?: string | null;
  options?: string | null;
  graph?: {} | null;
}
/**
 * Checks the whole world, and runs no hook. Gives `Checked`, and if sound a `FeedFrame`.
 */
export interface PreviewForm {
  kind: "PreviewForm";
  id: string;
  form: ObjectForm;
}
/**
 * Gives `Checked`, and if that is sound `Saved`.
 */
export interface SaveForm {
  kind: "SaveForm";
  id: string;
  form: ObjectForm;
}
/**
 * Plays the saved world, from the progress in the bytes if there are any. Gives `Playing`.
 */
export interface StartPlay {
  kind: "StartPlay";
}
/**
 * Plays the worker's open reel from a tick, as `traveler` if it has one so. Gives `Playing`.
 */
export interface Branch {
  kind: "Branch";
  tick: number;
  traveler?: string | null;
}
/**
 * The intents, without `traveler`, go into the first of the ticks. Gives `Stepped`.
 */
export interface Step {
  kind: "Step";
  intents: {}[];
  ticks?: number;
}
/**
 * Gives a `FileReply` for `StartPlay`. Play goes on.
 */
export interface AskProgress {
  kind: "AskProgress";
}
/**
 * Gives a `FileReply` of the sealed reel.
 */
export interface StopPlay {
  kind: "StopPlay";
}
/**
 * All that can be chosen. `finishes` has CSS colours, and `comparisons` their signs.
 */
export interface FormChoices {
  kind: "FormChoices";
  recipes: Recipe[];
  object_kinds: string[];
  looks: string[];
  finishes: {
    [k: string]: string;
  };
  node_kinds: NodeKind[];
  comparisons: {
    [k: string]: string;
  };
  max_nodes: number;
  max_memories: number;
}
export interface Recipe {
  name: string;
  summary: string;
  start: BehaviorForm;
}
/**
 * `start` is a new node of this kind. An event has `values` for the nodes that it reaches.
 */
export interface NodeKind {
  kind: string;
  name: string;
  group: "condition" | "event" | "finish" | "memory";
  outputs: string[];
  values: {
    [k: string]: string;
  };
  start: {};
}
/**
 * `undo` and `redo` name what they would take back or do again. `added` is a new object.
 */
export interface Saved {
  kind: "Saved";
  name: string;
  revision: string;
  entry: string;
  places: PlaceBrief[];
  objects: ObjectBrief[];
  undo: string | null;
  redo: string | null;
  unplayable: string | null;
  added?: string | null;
}
/**
 * The tile [x, y] is centred on (x, y * aspect) in a frame.
 */
export interface PlaceBrief {
  id: string;
  name: string;
  aspect: number;
  /**
   * @minItems 2
   * @maxItems 2
   */
  spawn: [number, number];
}
/**
 * `route` has the stops of a body on a path, as offsets from `at`, in the order of travel.
 */
export interface ObjectBrief {
  id: string;
  name: string;
  kind: string;
  place: string;
  /**
   * @minItems 2
   * @maxItems 2
   */
  at: [number, number];
  /**
   * @minItems 2
   * @maxItems 2
   */
  size: [number, number];
  behavior:
    "async-response" | "custom-response" | "graph-response" | "module" | "none" | "sensor-response" | "touch-glow";
  route: [number, number][];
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
export interface ObjectView {
  kind: "ObjectView";
  id: string;
  form: ObjectForm;
  links: LinkChoice[];
}
/**
 * It counts, and is shown, only with one of `behaviors` if there are any.
 */
export interface LinkChoice {
  link: "notifies" | "sensors" | "unlocked_by" | "unlocks";
  label: string;
  options: Named[];
  behaviors: (
    "async-response" | "custom-response" | "graph-response" | "module" | "none" | "sensor-response" | "touch-glow"
  )[];
}
export interface Named {
  id: string;
  name: string;
}
/**
 * `revision` is that of a sound script or graph, as a host reports it too.
 *
 * `titles` say what a graph's nodes do, and no event leads to its `idle` ones.
 */
export interface Checked {
  kind: "Checked";
  flaw?: FormError | null;
  revision?: string | null;
  titles?: {
    [k: string]: string;
  };
  idle?: string[];
}
/**
 * `span` is in UTF-16 units of the field's text. In a graph, a node or memory is at fault.
 */
export interface FormError {
  field:
    | (
        | "finishes"
        | "graph"
        | "look"
        | "name"
        | "notifies"
        | "options"
        | "script"
        | "sensors"
        | "settings"
        | "unlocked_by"
        | "unlocks"
      )
    | null;
  path: string;
  text: string;
  span?: [number, number] | null;
  node?: string | null;
  memory?: string | null;
}
export interface FileReply {
  kind: "FileReply";
  name: string;
}
/**
 * New actions count on from `seq`. The page sends a `Step` for each 1 / `rate` seconds.
 */
export interface Playing {
  kind: "Playing";
  traveler: string;
  name: string;
  world: string;
  seq: number;
  rate: number;
}
export interface Stepped {
  kind: "Stepped";
  tick: number;
  news: (Ack | FeedFrame | Outfit)[];
  remarks: Remark[];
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
 * A fault, a parked behavior or a job without an answer: what only a creator is told.
 */
export interface Remark {
  tick: number;
  object: string | null;
  text: string;
}
export interface Refusal {
  kind: "Refusal";
  text: string;
}
