// Makes the cloth scenes' flag and walking mannequin: node tools/gallery-assets.mjs

import { writeFile } from "node:fs/promises";
import { crc32, deflateSync } from "node:zlib";

const TURN = 2 * Math.PI;
const range = (count) => [...Array(count).keys()];
const words = (write, ...numbers) => {
  const bytes = Buffer.alloc(4 * numbers.length);
  numbers.forEach((number, index) => bytes[write](number, 4 * index));
  return bytes;
};

/** An orb web in gold, on deep blue with a crimson fly. */
function flag(width, height) {
  const color = (x, y) => {
    const [right, down] = [(x - 0.38 * width) / height, y / height - 0.5];
    const [radius, spokes] = [Math.hypot(right, down), (12 * Math.atan2(down, right)) / TURN];
    const toSpoke = (Math.abs(spokes - Math.round(spokes)) * TURN) / 12;
    const rings = (radius * Math.cos(TURN / 24 - toSpoke)) / 0.075;
    const toRing = rings < 4.5 ? Math.abs(rings - Math.round(rings)) * 0.075 : 1;
    const toThread = Math.min(toRing, Math.max(radius * toSpoke, radius - 0.38), Math.abs(x / width - 0.78));
    const gold = Math.min(1, Math.max(0, (0.007 - toThread) * height));
    const field = x > 0.78 * width ? [200, 44, 58] : [30, 78, 168];
    return field.map((part, channel) => Math.round(part + gold * ([255, 214, 120][channel] - part)));
  };
  const rows = Buffer.from(range(height).flatMap((y) => [0, ...range(width).flatMap((x) => color(x, y))]));
  const chunk = (type, ...data) => {
    const body = Buffer.concat([Buffer.from(type), ...data]);
    return [words("writeUInt32BE", body.length - 4), body, words("writeUInt32BE", crc32(body))];
  };
  const header = chunk("IHDR", words("writeUInt32BE", width, height), Buffer.from([8, 2, 0, 0, 0]));
  const image = chunk("IDAT", deflateSync(rows, { level: 9 }));
  return Buffer.concat([Buffer.from("\x89PNG\r\n\x1a\n", "latin1"), ...header, ...image, ...chunk("IEND")]);
}

/** A tapered capsule from the origin along y, widened along x. */
function limb([length, firstRadius, lastRadius, width = 1]) {
  const [sides, rings, way] = [20, 12, Math.sign(length)];
  const positions = range(rings).flatMap((ring) => {
    const isLast = ring >= rings / 2;
    const [angle, radius] = [((ring - isLast) / (rings - 2)) * Math.PI, isLast ? lastRadius : firstRadius];
    const [out, y] = [radius * Math.sin(angle), isLast * length - way * radius * Math.cos(angle)];
    const around = range(sides).map((side) => (way * TURN * side) / sides);
    return around.map((turn) => [width * out * Math.sin(turn), y, out * Math.cos(turn)]);
  });
  const indices = range(sides * (rings - 1)).flatMap((at) => {
    const next = at - (at % sides) + ((at + 1) % sides);
    return [at, next, next + sides, at, next + sides, at + sides];
  });
  return { positions, indices };
}

/** Each bone: its parent, its joint, its limb, and its turn about x as the stride's phase goes round. */
function skeleton() {
  const bones = {
    hips: [undefined, [0, 0.95, 0], [0.1, 0.105, 0.095, 1.45], () => 0.03],
    chest: ["hips", [0, 0.19, 0], [0.17, 0.095, 0.115, 1.5], (phase) => 0.06 + 0.02 * Math.sin(2 * phase)],
    neck: ["chest", [0, 0.26, 0], [0.07, 0.048, 0.042], () => 0],
    head: ["neck", [0, 0.14, 0.015], [0.05, 0.08, 0.095, 0.9], () => -0.05],
  };
  for (const [side, x] of Object.entries({ left: 1, right: -1 })) {
    const swing = (phase) => x * Math.sin(phase);
    const knee = (phase) => 0.1 + 1.0 * Math.max(0, x * Math.cos(phase + 0.5)) ** 2;
    Object.assign(bones, {
      [`${side}Arm`]: ["chest", [0.215 * x, 0.2, 0], [-0.28, 0.052, 0.04], (phase) => 0.45 * swing(phase)],
      [`${side}Forearm`]: [`${side}Arm`, [0, -0.28, 0], [-0.3, 0.04, 0.032], (phase) => 0.25 * swing(phase) - 0.5],
      [`${side}Thigh`]: ["hips", [0.088 * x, -0.03, 0], [-0.43, 0.078, 0.055], (phase) => -0.17 - 0.45 * swing(phase)],
      [`${side}Shin`]: [`${side}Thigh`, [0, -0.43, 0], [-0.42, 0.055, 0.037], knee],
      [`${side}Foot`]: [`${side}Shin`, [0, -0.43, 0], [-0.14, 0.04, 0.028, 1.2], (phase) => -1.45 - 0.1 * swing(phase)],
    });
  }
  return bones;
}

function walker() {
  const file = { asset: { version: "2.0" }, scenes: [{ nodes: [0] }], bufferViews: [], accessors: [], meshes: [] };
  const [data, animation] = [[], { name: "walk", samplers: [], channels: [] }];
  const store = (items, Type = Float32Array) => {
    const bytes = Buffer.from(new Type(items.flat()).buffer);
    const columns = items[0].map((_, column) => new Type(items.map((item) => item[column])));
    const byteOffset = Buffer.concat(data).length;
    data.push(bytes);
    const accessor = {
      bufferView: file.bufferViews.push({ buffer: 0, byteOffset, byteLength: bytes.length }) - 1,
      componentType: Type === Float32Array ? 5126 : 5123,
      count: items.length,
      type: columns.length > 1 ? `VEC${columns.length}` : "SCALAR",
      min: columns.map((column) => Math.min(...column)),
      max: columns.map((column) => Math.max(...column)),
    };
    return file.accessors.push(accessor) - 1;
  };
  const phases = range(33).map((key) => (TURN * key) / 32);
  const input = store(phases.map((phase) => [(1.1 * phase) / TURN]));
  const animate = (node, path, value) => {
    const sampler = animation.samplers.push({ input, output: store(phases.map(value)) }) - 1;
    animation.channels.push({ sampler, target: { node, path } });
  };

  const bones = Object.entries(skeleton());
  file.nodes = bones.map(([name, [, translation, shape, turn]], node) => {
    const { positions, indices } = limb(shape);
    const corners = indices.map((index) => [index]);
    file.meshes.push({
      primitives: [{ attributes: { POSITION: store(positions) }, indices: store(corners, Uint16Array) }],
    });
    animate(node, "rotation", (phase) => [Math.sin(turn(phase) / 2), 0, 0, Math.cos(turn(phase) / 2)]);
    const children = range(bones.length).filter((other) => bones[other][1][0] === name);
    return { name, translation, mesh: node, ...(children.length && { children }) };
  });
  animate(0, "translation", (phase) => [0.012 * Math.cos(phase), 0.895 + 0.022 * Math.cos(2 * phase), 0]);

  const binary = Buffer.concat(data);
  const text = JSON.stringify({ ...file, animations: [animation], buffers: [{ byteLength: binary.length }] });
  const json = Buffer.from(text.padEnd(4 * Math.ceil(text.length / 4)));
  const chunk = (type, body) => [words("writeUInt32LE", body.length), Buffer.from(type), body];
  const header = [Buffer.from("glTF"), words("writeUInt32LE", 2, 28 + json.length + binary.length)];
  return Buffer.concat([...header, ...chunk("JSON", json), ...chunk("BIN\0", binary)]);
}

await writeFile(new URL("../www/scenes/flag.png", import.meta.url), flag(768, 512));
await writeFile(new URL("../www/scenes/walker.glb", import.meta.url), walker());
