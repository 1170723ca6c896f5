// Long dispatches fold into rows, since WebGPU allows 65,535 workgroups a dimension. These undo the folding.

const THREADS_PER_ROW = 1048576u;

fn thread_index(global_id: vec3u) -> u32 {
    return global_id.x + global_id.y * THREADS_PER_ROW;
}

fn workgroup_index(workgroup_id: vec3u, workgroup_size: u32) -> u32 {
    return workgroup_id.x + workgroup_id.y * (THREADS_PER_ROW / workgroup_size);
}
