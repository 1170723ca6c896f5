use glam::Vec4;
use rand::Rng;

use super::*;
use crate::gpu::Recording;
use crate::gpu::testing::gpu_tests;
use crate::testing::random;

/// Sizes on and beside each boundary, some seeded ones, and one whose chunks hold several tiles.
fn sizes() -> impl Iterator<Item = u32> {
    let mut random = random(1);
    let seeded: Vec<u32> = (0..6).map(|_| random.random_range(1..20_000)).collect();
    let large = if cfg!(target_family = "wasm") { 70_001 } else { (1 << 21) + 1 };
    [0, 1, 2, 255, 256, 257, 1023, 1024, 1025, 2048, 2049, large].into_iter().chain(seeded)
}

fn numbers(count: u32, mask: u32) -> Vec<u32> {
    let mut random = random(count.into());
    (0..count).map(|_| random.random::<u32>() & mask).collect()
}

gpu_tests! {
    async fn scan_and_compaction_match_a_loop(gpu) {
        let scan = Scan::new(gpu).unwrap();
        for count in sizes() {
            let values = numbers(count, 0b101);
            let (input, output) = (gpu.upload("values", &values).unwrap(), gpu.buffer("sums", values.len()).unwrap());

            let mut recording = Recording::default();
            scan.exclusive(&mut recording, &input, count, &output);
            gpu.run_once(recording).unwrap();
            let mut total = 0;
            let sums: Vec<u32> = values.iter().map(|value| { total += value; total - value }).collect();
            assert!(gpu.read(&output).await.unwrap() == sums, "the scan of {count} values");
            assert_eq!(gpu.read(&scan.total).await.unwrap(), [total]);

            let mut recording = Recording::default();
            scan.compact(&mut recording, &input, count, &output);
            gpu.run_once(recording).unwrap();
            let kept: Vec<u32> = (0..count).filter(|&index| values[index as usize] != 0).collect();
            assert!(gpu.read_range(&output, 0..kept.len()).await.unwrap() == kept, "the compaction of {count} flags");
            assert_eq!(gpu.read(&scan.total).await.unwrap(), [kept.len() as u32]);
        }
    }

    async fn the_sort_is_ordered_and_stable(gpu) {
        for (count, mask) in sizes().zip([u32::MAX, 0x10_0301, 0, 0xff].into_iter().cycle()) {
            let (keys, mut order) = (numbers(count, mask), Vec::from_iter(0..count));
            let pairs = Pairs { keys: gpu.upload("keys", &keys).unwrap(), values: gpu.upload("values", &order).unwrap() };
            let (sort, mut recording) = (Sort::new(gpu, count).unwrap(), Recording::default());
            let sorted = sort.record(&mut recording, &pairs, count, (u32::BITS - mask.leading_zeros()).max(1));
            gpu.run_once(recording).unwrap();
            order.sort_by_key(|&index| keys[index as usize]);
            assert!(gpu.read(&sorted.values).await.unwrap() == order, "{count} keys under the mask {mask:x}");
            assert!(gpu.read(&sorted.keys).await.unwrap().into_iter().eq(order.iter().map(|&index| keys[index as usize])));
        }
    }

    async fn bounds_touch_the_outermost_points(gpu) {
        let bounds = Bounds::new(gpu).unwrap();
        for count in sizes().filter(|count| *count > 0) {
            let mut random = random(count.into());
            let points: Vec<Vec4> = (0..count).map(|_| Vec4::from(random.random::<[f32; 4]>()) - Vec4::X * 3.0).collect();
            let mut recording = Recording::default();
            bounds.record(&mut recording, &gpu.upload("points", &points).unwrap(), count);
            gpu.run_once(recording).unwrap();
            let expected = [Vec4::min, Vec4::max].map(|pick| points.iter().copied().reduce(pick).unwrap());
            assert_eq!(gpu.read(&bounds.corners).await.unwrap(), expected);
        }
    }
}
