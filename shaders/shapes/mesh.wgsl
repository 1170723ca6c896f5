// A mesh in `geometry` is a tree of boxes in depth-first order. A node is its low corner, with the length of its
// subtree in w, and its high corner, with 1 in w for a leaf. A leaf's triangle follows it: three corners, each with
// the angle by which the surface falls away beyond the edge to the next corner, or more than π if the edge is open.

import package::shapes::shape::{Shape, geometry};

struct MeshWalk {
    node: u32,
    end: u32,
    // Where the corners of the triangle just found start in `geometry`.
    triangle: u32,
}

fn walk_mesh(mesh: Shape) -> MeshWalk {
    return MeshWalk(mesh.first, mesh.first + u32(geometry[mesh.first].w), 0u);
}

// Moves past the current node, and into it if `is_wanted`. True if that finds a triangle.
fn visit_node(walk: ptr<function, MeshWalk>, is_wanted: bool) -> bool {
    let node = (*walk).node;
    let is_leaf = geometry[node + 1u].w != 0.0;
    (*walk).node += select(u32(geometry[node].w), 2u, is_wanted && !is_leaf);
    (*walk).triangle = node + 2u;
    return is_wanted && is_leaf;
}

// Finds the next triangle whose bounds meet a box in the mesh's frame.
fn next_triangle(walk: ptr<function, MeshWalk>, low: vec3f, high: vec3f) -> bool {
    while (*walk).node < (*walk).end {
        let node = (*walk).node;
        if visit_node(walk, all(geometry[node].xyz <= high) && all(low <= geometry[node + 1u].xyz)) {
            return true;
        }
    }
    return false;
}
