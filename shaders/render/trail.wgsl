// A trail is a ring of past positions, evenly spaced in time.

const TRAIL_SAMPLES = 1024u;

fn trail_slot(body: u32, head: u32, age: u32) -> u32 {
    return body * TRAIL_SAMPLES + (head + TRAIL_SAMPLES - age) % TRAIL_SAMPLES;
}
