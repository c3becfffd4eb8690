import { BufferGeometry, Float32BufferAttribute } from "three";
import type { Box } from "../film/box";
import type { Point } from "../math/geometry";

type Corner = [x: number, height: number, y: number];

export const WHOLE_PICTURE: Box = { left: 0, top: 0, right: 1, bottom: 1 };

/** A list of four-sided faces. A `part` is the share of a picture that one shows. */
export class Quads {
  private readonly positions: number[] = [];
  private readonly uvs: number[] = [];
  private readonly indices: number[] = [];

  /** Its corners go against the clock from the top left, as seen from outside. */
  add(corners: [Corner, Corner, Corner, Corner], { left, top, right, bottom }: Box): void {
    const first = this.positions.length / 3;
    for (const corner of corners) this.positions.push(...corner);
    this.uvs.push(left, top, left, bottom, right, bottom, right, top);
    this.indices.push(first, first + 1, first + 2, first, first + 2, first + 3);
  }

  floor({ left, top, right, bottom }: Box, height: number, part: Box): void {
    this.add(
      [
        [left, height, top],
        [left, height, bottom],
        [right, height, bottom],
        [right, height, top],
      ],
      part,
    );
  }

  /** An upright face, seen with `from` on the left. */
  side(from: Point, to: Point, low: number, high: number, part: Box): void {
    this.add(
      [
        [from.x, high, from.y],
        [from.x, low, from.y],
        [to.x, low, to.y],
        [to.x, high, to.y],
      ],
      part,
    );
  }

  toGeometry(): BufferGeometry {
    const geometry = new BufferGeometry();
    geometry.setAttribute("position", new Float32BufferAttribute(this.positions, 3));
    geometry.setAttribute("uv", new Float32BufferAttribute(this.uvs, 2));
    geometry.setIndex(this.indices);
    geometry.computeVertexNormals();
    return geometry;
  }
}

export interface Edge {
  from: Point;
  to: Point;
  /** A step outwards. */
  across: number;
  down: number;
}

/** The edges of a box, each with `from` on the left as seen from outside. */
export function edgesOf({ left, top, right, bottom }: Box): Edge[] {
  return [
    { from: { x: left, y: bottom }, to: { x: right, y: bottom }, across: 0, down: 1 },
    { from: { x: right, y: bottom }, to: { x: right, y: top }, across: 1, down: 0 },
    { from: { x: right, y: top }, to: { x: left, y: top }, across: 0, down: -1 },
    { from: { x: left, y: top }, to: { x: left, y: bottom }, across: -1, down: 0 },
  ];
}
