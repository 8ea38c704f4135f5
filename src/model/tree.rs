//! A k-d tree: points halved across their widest coordinate until they are few, each part in a box.
//!
//! A search passes over every box that is too far away to matter. That prunes nearly all of them
//! on the circle and on 𝕊², and hardly any in high dimension.

use std::ops::Range;

use crate::compute::Matrix;

/// The most points in a leaf.
const LEAF: usize = 24;

/// Points, arranged for searches by distance.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Tree {
    /// The points, with those of each node side by side.
    pub(super) points: Matrix,
    /// For each of them, its row in the matrix that the tree was built from.
    pub(super) rows: Vec<usize>,
    /// The root comes first, and each node's first child straight after it.
    pub(super) nodes: Vec<Node>,
    /// For each node, the least and the greatest value of each coordinate.
    boxes: Vec<[f64; 2]>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Node {
    /// Its points, as places in the tree's order.
    pub places: Range<usize>,
    /// A leaf has none.
    pub second_child: Option<usize>,
}

impl Tree {
    /// The tree of one point or more.
    pub fn new(points: &Matrix) -> Self {
        let mut tree = Self {
            points: Matrix::zeros(0, points.width()),
            rows: (0..points.len()).collect(),
            nodes: Vec::new(),
            boxes: Vec::new(),
        };
        tree.divide(points, 0..points.len());
        tree.points = points.select(tree.rows.iter().copied());
        tree
    }

    fn divide(&mut self, points: &Matrix, places: Range<usize>) {
        let rows = &mut self.rows[places.clone()];
        let mut sides = vec![[f64::INFINITY, f64::NEG_INFINITY]; points.width()];
        for &row in rows.iter() {
            for ([low, high], x) in sides.iter_mut().zip(points.row(row)) {
                (*low, *high) = (low.min(*x), high.max(*x));
            }
        }
        self.boxes.extend_from_slice(&sides);
        let node = self.nodes.len();
        self.nodes.push(Node {
            places: places.clone(),
            second_child: None,
        });
        if rows.len() > LEAF {
            let length = |axis: &usize| sides[*axis][1] - sides[*axis][0];
            let widest = (0..sides.len()).max_by(|a, b| length(a).total_cmp(&length(b)));
            let along = |row: &usize| points.row(*row)[widest.unwrap_or(0)];
            let half = rows.len() / 2;
            rows.select_nth_unstable_by(half, |a, b| along(a).total_cmp(&along(b)));
            self.divide(points, places.start..places.start + half);
            self.nodes[node].second_child = Some(self.nodes.len());
            self.divide(points, places.start + half..places.end);
        }
    }

    /// The squared distance from `x` to each point of a node.
    pub(super) fn squared_distances(&self, x: &[f64], node: &Node) -> impl Iterator<Item = f64> {
        let places = node.places.clone();
        places.map(move |place| squared_distance(x, self.points.row(place)))
    }

    /// Walks down from the root, to the child nearer `x` first. `enter` gets each node, its number
    /// and the squared distance from `x` to its box, and says whether to go on to its children.
    pub(super) fn walk(&self, x: &[f64], mut enter: impl FnMut(&Node, usize, f64) -> bool) {
        let reach = |node: usize| {
            let sides = self.boxes[node * x.len()..].iter().zip(x);
            let gaps = sides.map(|([low, high], x)| (low - x).max(x - high).max(0.0));
            (node, gaps.map(|gap| gap * gap).sum::<f64>())
        };
        let mut pending = Vec::with_capacity(32);
        pending.push(reach(0));
        while let Some((index, distance)) = pending.pop() {
            let node = &self.nodes[index];
            if enter(node, index, distance)
                && let Some(second) = node.second_child
            {
                let (a, b) = (reach(index + 1), reach(second));
                pending.extend(if a.1 <= b.1 { [b, a] } else { [a, b] });
            }
        }
    }

    /// The distances from `x` to its `count` nearest points, rising. The search ends once it has
    /// seen `effort` points, which in high dimension makes them somewhat too long, but keeps the
    /// time for all points linear.
    pub fn nearest(&self, x: &[f64], count: usize, effort: usize) -> Vec<f64> {
        let (mut found, mut bound, mut seen) = (Vec::new(), f64::INFINITY, 0);
        self.walk(x, |node, _, distance| {
            let wanted = distance < bound && seen < effort;
            if wanted && node.second_child.is_none() {
                seen += node.places.len();
                found.extend(self.squared_distances(x, node).filter(|d| *d < bound));
                if found.len() >= count + count / 2 {
                    bound = *found.select_nth_unstable_by(count - 1, f64::total_cmp).1;
                    found.truncate(count);
                }
            }
            wanted
        });
        found.sort_unstable_by(f64::total_cmp);
        found.into_iter().take(count).map(f64::sqrt).collect()
    }
}

/// |x − y|², in four running sums so that long vectors use vector instructions.
#[inline]
fn squared_distance(x: &[f64], y: &[f64]) -> f64 {
    let ((x, x_rest), (y, y_rest)) = (x.as_chunks::<4>(), y.as_chunks::<4>());
    let mut sums = [0.0; 4];
    for (x, y) in x.iter().zip(y) {
        sums = std::array::from_fn(|i| sums[i] + (x[i] - y[i]).powi(2));
    }
    let rest = x_rest.iter().zip(y_rest).map(|(x, y)| (x - y).powi(2));
    rest.chain(sums).sum()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::compute::{Stream, dot};
    use crate::sec3_setting::Points;

    #[test]
    fn the_nearest_points_are_those_of_a_full_search() {
        for (dimension, count) in [(2, 1), (3, 30), (9, 5), (3, 600)] {
            let points = Points::uniform(500, dimension, &mut Stream::new(1));
            let tree = Tree::new(&points);
            for x in Points::uniform(20, dimension, &mut Stream::new(2)).rows() {
                let chord = |y| (2.0 - 2.0 * dot(x, y)).sqrt();
                let mut all: Vec<f64> = points.rows().map(chord).collect();
                all.sort_by(f64::total_cmp);
                let found = tree.nearest(x, count, usize::MAX);
                assert_eq!(found.len(), count.min(500));
                assert!(found.iter().zip(all).all(|(a, b)| (a - b).abs() < 1e-9));
            }
        }
    }
}
