//! Orders designs under several goals at once, as NSGA-II does.

use evoteam_core::Cost;

/// Whether `a` costs no more than `b` under every goal, and less under one.
pub fn dominates(a: &[Cost], b: &[Cost]) -> bool {
    a.iter().zip(b).all(|(a, b)| a <= b) && a != b
}

/// Splits points into fronts: the first is dominated by no point, and each later one only by points of earlier ones.
/// Within a front they are in the order of their costs.
pub fn fronts(points: &[Vec<Cost>]) -> Vec<Vec<usize>> {
    let mut order: Vec<usize> = (0..points.len()).collect();
    order.sort_by_key(|&point| &points[point]);
    // In this order no point is dominated by a later one, and a front that dominates it follows fronts that do too.
    let mut fronts: Vec<Vec<usize>> = Vec::new();
    for point in order {
        // With two goals, a front's last point is the only one that can dominate it.
        let rivals = if points[point].len() == 2 { 1 } else { usize::MAX };
        let beats = |other: &usize| dominates(&points[*other], &points[point]);
        match fronts.partition_point(|front| front.iter().rev().take(rivals).any(beats)) {
            rank if rank == fronts.len() => fronts.push(vec![point]),
            rank => fronts[rank].push(point),
        }
    }
    fronts
}

/// The points from best to worst: by front, and within a front by crowding distance, the greatest first. Repeats of a
/// point come last.
pub fn order(points: &[Vec<Cost>]) -> Vec<usize> {
    order_of_fronts(points, fronts(points))
}

/// The [`order`] of points whose [`fronts`] are known.
pub(crate) fn order_of_fronts(points: &[Vec<Cost>], fronts: Vec<Vec<usize>>) -> Vec<usize> {
    let mut order = Vec::new();
    let mut repeats = Vec::new();
    let mut crowding = vec![0.0; points.len()];
    for mut front in fronts {
        front.dedup_by(|later, first| {
            let same = points[*later] == points[*first];
            repeats.extend(same.then_some(*later));
            same
        });
        for (goal, _) in points[0].iter().enumerate() {
            let cost = |point: usize| points[point][goal].value;
            front.sort_by(|&a, &b| cost(a).total_cmp(&cost(b)));
            let (first, last) = (front[0], front[front.len() - 1]);
            for three in front.windows(3) {
                // `max` turns the NaN of an empty or infinite span into 0.
                crowding[three[1]] += ((cost(three[2]) - cost(three[0])) / (cost(last) - cost(first))).max(0.0);
            }
            (crowding[first], crowding[last]) = (f64::INFINITY, f64::INFINITY);
        }
        front.sort_by(|&a, &b| crowding[b].total_cmp(&crowding[a]).then(points[a][0].cmp(&points[b][0])));
        order.extend(front);
    }
    order.extend(repeats);
    order
}
