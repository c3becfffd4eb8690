import type { LayerView } from "../../python/messages";

export const pathOf = (layer: LayerView) => layer.path.join(" › ");

export const seconds = (value: number) => `${value.toFixed(2)} s`;
