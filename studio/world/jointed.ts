// The models of actors that are bent by joints: a rigid piece for each part of the body.
import {
  type BufferGeometry,
  CapsuleGeometry,
  Group,
  Matrix4,
  Mesh,
  type Object3D,
  Vector3,
} from "three";
import { bodyOf, cutsOf, type Joints, type Offset, PARTS, type Part } from "../film/joints";
import { pixelsOf } from "../map/paint/images";
import type { FilmLook } from "../python/messages";
import { cutOut, MOST_BARS } from "./cutout";
import { headOfPerson, LEATHER, personPart, SKIN } from "./person";
import type { ResourceCache } from "./resource-cache";

const RIGHT_FOREARM = PARTS.findIndex(({ bottom }) => bottom === "rightHand");

/** Each piece stands upright around its origin and faces along x, until `bend` places it. */
export class Jointed extends Group {
  /** The right one, which holds things. */
  readonly hand = new Group();
  private readonly pieces: Object3D[];

  constructor(look: FilmLook, color: string, resources: ResourceCache) {
    super();
    const cutouts = look.build?.motion ? null : piecesOfSprite(look, resources);
    this.pieces = cutouts ?? piecesOfPerson(look, color, resources);
    this.add(...this.pieces, this.hand);
  }

  bend(joints: Joints): void {
    const body = bodyOf(joints);
    const right = vectorOf(body.rightShoulder).sub(vectorOf(body.leftShoulder));
    const front = vectorOf(body.neck).sub(vectorOf(body.pelvis)).cross(right);
    for (const [index, { bottom, top }] of PARTS.entries()) {
      const piece = this.pieces[index] as Object3D;
      const [from, to] = [vectorOf(body[bottom]), vectorOf(body[top])];
      piece.position.lerpVectors(from, to, 0.5);
      const along = to.sub(from);
      piece.quaternion.setFromRotationMatrix(turnOf(along, right, front));
      if (piece.userData.stretches) piece.scale.y = along.length();
      if (index === RIGHT_FOREARM) this.hand.position.copy(from);
    }
  }
}

function vectorOf([x, y, height]: Offset): Vector3 {
  return new Vector3(x, height, y);
}

/** A limb turns as little as it can about its own length. */
function turnOf(along: Vector3, right: Vector3, front: Vector3): Matrix4 {
  const up = along.lengthSq() > 0 ? along.clone().normalize() : new Vector3(0, 1, 0);
  const ahead = up.clone().cross(right);
  if (ahead.lengthSq() < 1e-9) ahead.copy(front);
  ahead.normalize();
  return new Matrix4().makeBasis(ahead, up, ahead.clone().cross(up));
}

/** The little hooded figure. Its trunk and limbs are as long as the joints say. */
function piecesOfPerson(look: FilmLook, color: string, resources: ResourceCache): Object3D[] {
  const size = Math.max(look.width, look.depth);
  const limb = (paint: string) => {
    const make = () => new CapsuleGeometry(0.5, 0.7, 3, 8).scale(0.115, 1, 0.115);
    const geometry = resources.get<BufferGeometry>(["person", "limb"], make);
    return Object.assign(new Mesh(geometry, resources.material({ color: paint })), {
      castShadow: true,
    });
  };
  const meshesOf = (kind: Part["kind"]): Object3D[] => {
    if (kind === "head")
      return headOfPerson(color, resources).map((mesh) => mesh.translateY(-0.57));
    if (kind === "leg") return [limb(LEATHER)];
    if (kind !== "trunk") return [limb(kind === "arm" ? color : SKIN)];
    const [cloak, satchel] = [
      personPart("cloak", color, resources),
      personPart("satchel", LEATHER, resources),
    ];
    cloak.scale.set(0.7, 3.6, 0.9);
    satchel.scale.set(0.75, 3.6, 0.9);
    return [cloak.translateY(-0.58), satchel.translateY(-0.58)];
  };
  return PARTS.map(({ kind }) => {
    const piece = new Group().add(...meshesOf(kind));
    piece.scale.setScalar(size);
    piece.userData.stretches = kind !== "head";
    return piece;
  });
}

/** Null if it has no sprite with opaque pixels. */
function piecesOfSprite(look: FilmLook, resources: ResourceCache): Object3D[] | null {
  const { sprite, width, depth } = look;
  const pixels = sprite && pixelsOf(resources.assets, sprite);
  const cuts = pixels ? cutsOf(pixels) : [];
  if (!sprite || !pixels || cuts.length === 0) return null;
  return cuts.map((within) => {
    const geometry = resources.get(
      ["piece", sprite, within],
      () => cutOut(pixels, { isRound: true, mostBars: MOST_BARS, within })?.center() ?? null,
    );
    if (!geometry) return new Group();
    const mesh = new Mesh(geometry, resources.material({ sprite }));
    mesh.castShadow = mesh.receiveShadow = true;
    mesh.scale.set(width, depth, Math.min(width, depth));
    mesh.rotation.y = Math.PI / 2;
    return new Group().add(mesh);
  });
}
