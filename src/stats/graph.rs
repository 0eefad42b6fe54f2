//! Who reaches whom along arrows.

/// For each two nodes, whether arrows lead from the first to the second.
pub(super) fn reach(nodes: usize, arrows: impl Iterator<Item = [usize; 2]>) -> Vec<Vec<bool>> {
    let mut reach: Vec<Vec<bool>> =
        (0..nodes).map(|from| (0..nodes).map(|to| from == to).collect()).collect();
    arrows.for_each(|[from, to]| reach[from][to] = true);
    for via in 0..nodes {
        let onward = reach[via].clone();
        for row in reach.iter_mut().filter(|row| row[via]) {
            row.iter_mut().zip(&onward).for_each(|(reaches, &onward)| *reaches |= onward);
        }
    }
    reach
}

/// Splits nodes into sets that reach each other both ways.
pub(super) fn classes(nodes: impl Iterator<Item = usize>, reach: &[Vec<bool>]) -> Vec<Vec<usize>> {
    let mut classes: Vec<Vec<usize>> = Vec::new();
    for node in nodes {
        match classes.iter_mut().find(|class| reach[class[0]][node] && reach[node][class[0]]) {
            Some(class) => class.push(node),
            None => classes.push(vec![node]),
        }
    }
    classes
}
