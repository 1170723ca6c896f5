/** Thins a gallery scene's particles until the visitor's device plays it smoothly. */

import { openDevice, World } from "orbweft";

const STEP_BUDGET_MS = 18;
const WITHOUT_GPU = 2000;
const IN_SOFTWARE = 3000;
const COUNT = /(?<="count": )\d+/g;

function thin(scene: string, share: number): string {
  return share >= 1 ? scene : scene.replace(COUNT, (count) => `${Math.floor((Number(count) * share) / 100) * 100}`);
}

async function timeStep(scene: string): Promise<number> {
  const STEPS = 4;
  const world = await World.create(scene);
  try {
    world.step();
    await world.idle();
    const start = performance.now();
    world.step(STEPS);
    await world.idle();
    return (performance.now() - start) / STEPS;
  } finally {
    world.destroy();
  }
}

export async function fitToDevice(scene: string): Promise<string> {
  const total = (scene.match(COUNT) ?? []).reduce((sum, count) => sum + Number(count), 0);
  const device = await openDevice().catch(() => undefined);
  if (!device || device.software) return thin(scene, (device ? IN_SOFTWARE : WITHOUT_GPU) / total);

  // A small trial leaves a large GPU mostly idle, so one that passes it gets a second.
  let affordable = 1;
  for (const share of [1 / 64, 1 / 8]) {
    if (affordable >= share) affordable = (share * STEP_BUDGET_MS) / (await timeStep(thin(scene, share)));
  }
  return thin(scene, Math.max(affordable, IN_SOFTWARE / total));
}
