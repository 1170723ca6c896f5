// Finds the grids near a point, through the broad phase and the periodic box.

import package::broad_phase::search::{Search, boxes, next_overlap, search_point};
import package::fields::mount::{minimum_image, space};

// Whether the broad phase is in use. A few grids are quicker to try one by one.
override LISTED: bool;

const BATCH = 12u;

struct Nearby {
    found: u32,
    centre: vec3f,
    radius: f32,
    // The images tried, or the grids. A bit of an image stands for the far side of the box along one axis.
    tried: u32,
    search: Search,
}

fn nearby(centre: vec3f, radius: f32) -> Nearby {
    return Nearby(0u, minimum_image(centre), radius, 0u, Search());
}

// Each grid comes once, in no fixed order.
fn next_nearby(near: ptr<function, Nearby>) -> bool {
    if !LISTED {
        (*near).found = (*near).tried;
        (*near).tried++;
        return (*near).found < space.mounts;
    }
    let centre = (*near).centre;
    let is_periodic = space.sides.x > 0.0;
    var search = (*near).search;
    loop {
        if next_overlap(&search) {
            let offset = (boxes[search.found].low + boxes[search.found].high) / 2.0 - centre;
            if !is_periodic || all((abs(offset) > space.sides * 0.500001) == far_sides((*near).tried - 1u)) {
                break;
            }
        } else if (*near).tried == select(1u, 8u, is_periodic) {
            return false;
        } else {
            let across = select(space.sides, -space.sides, centre > vec3f());
            let image = centre + select(vec3f(), across, far_sides((*near).tried));
            search = search_point(image - (*near).radius);
            search.high = image + (*near).radius;
            (*near).tried++;
        }
    }
    (*near).search = search;
    (*near).found = search.found;
    return true;
}

fn far_sides(image: u32) -> vec3<bool> {
    return (vec3u(image) & vec3u(1u, 2u, 4u)) != vec3u();
}

// The same grids by rising index, so that what is summed over them has the same bits on every run.
struct InOrder {
    found: u32,
    point: vec3f,
    // The least index that is yet to come.
    least: u32,
    taken: u32,
    size: u32,
}

var<private> in_order_batch: array<u32, BATCH>;

fn in_order(point: vec3f) -> InOrder {
    return InOrder(0u, point, 0u, BATCH, BATCH);
}

fn next_in_order(grids: ptr<function, InOrder>) -> bool {
    if !LISTED {
        (*grids).found = (*grids).least;
        (*grids).least++;
        return (*grids).found < space.mounts;
    }
    if (*grids).taken == BATCH {
        (*grids).size = fill_batch((*grids).point, (*grids).least);
        (*grids).taken = 0u;
    }
    if (*grids).taken == (*grids).size {
        return false;
    }
    (*grids).found = in_order_batch[(*grids).taken];
    (*grids).least = (*grids).found + 1u;
    (*grids).taken++;
    return true;
}

// Keeps the lowest indices from `least` on, in order, and says how many there are.
fn fill_batch(point: vec3f, least: u32) -> u32 {
    var near = nearby(point, 0.0);
    var size = 0u;
    while next_nearby(&near) {
        if near.found >= least && (size < BATCH || near.found < in_order_batch[BATCH - 1u]) {
            size = min(size + 1u, BATCH);
            var slot = size - 1u;
            for (; slot > 0u && in_order_batch[slot - 1u] > near.found; slot--) {
                in_order_batch[slot] = in_order_batch[slot - 1u];
            }
            in_order_batch[slot] = near.found;
        }
    }
    return size;
}
