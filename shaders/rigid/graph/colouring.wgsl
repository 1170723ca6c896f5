// Gives contacts colours, so that no two of one colour own the same body.
//
// In each round, every waiting contact claims its bodies with a priority that depends only on its key and the round.
// One that holds all its claims takes the lowest colour that its bodies lack (Jones and Plassmann 1993).

import package::rigid::contact::{COLOURED, COLOUR_SHIFT, Contact, OWNS_FIRST};
import package::rigid::graph::node::nodes;

// In `waiting`, in place of a contact that has its colour.
const SERVED = 0xffffffffu;

@group(0) @binding(1) var<storage, read_write> found: array<Contact>;
@group(0) @binding(2) var<storage, read_write> waiting: array<u32>;

// Even, and higher in every round, so that old claims need no clearing.
fn priority(key: vec3u, round: u32) -> u32 {
    var bits = (key.x * 0x9e3779b1u + key.y) * 0x85ebca77u + (key.z ^ (round * 0x27d4eb2fu));
    bits = (bits ^ (bits >> 16u)) * 0x7feb352du;
    bits = (bits ^ (bits >> 15u)) * 0x846ca68bu;
    return ((round + 1u) << 22u) | ((bits >> 11u) << 1u);
}

fn owns(contact: u32, side: u32) -> bool {
    return (found[contact].flags & (OWNS_FIRST << side)) != 0u;
}

fn claim_bodies(contact: u32, round: u32) {
    let own = priority(found[contact].key, round);
    for (var side = 0u; side < 2u; side++) {
        let body = found[contact].bodies[side];
        // Equals both lose, whichever comes first.
        if owns(contact, side) && atomicMax(&nodes[body].claim, own) == own {
            atomicMax(&nodes[body].claim, own + 1u);
        }
    }
}

// True if the contact won its claims, and now has a colour.
fn try_colour(contact: u32, round: u32) -> bool {
    let own = priority(found[contact].key, round);
    var taken = vec2u();
    for (var side = 0u; side < 2u; side++) {
        let body = found[contact].bodies[side];
        if owns(contact, side) {
            if atomicLoad(&nodes[body].claim) != own {
                return false;
            }
            taken |= vec2u(atomicLoad(&nodes[body].colours[0]), atomicLoad(&nodes[body].colours[1]));
        }
    }
    let colour = select(firstTrailingBit(~taken.x), 32u + firstTrailingBit(~taken.y), taken.x == 0xffffffffu);
    found[contact].flags |= COLOURED | (colour << COLOUR_SHIFT);
    take_colour(contact, colour);
    return true;
}

fn take_colour(contact: u32, colour: u32) {
    for (var side = 0u; side < 2u; side++) {
        if owns(contact, side) {
            atomicOr(&nodes[found[contact].bodies[side]].colours[colour / 32u], 1u << (colour % 32u));
        }
    }
}
