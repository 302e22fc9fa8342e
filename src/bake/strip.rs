//! Orders triangles into the long runs of a triangle strip.

use super::packed::PackedMesh;
use crate::outline::half_edges::{HalfEdges, next, previous};

/// Adds all triangles to the strip of `mesh`. `vertex` gives the strip vertex for a half-edge and the
/// index of its start. `visited` is scratch memory.
pub fn emit(edges: &HalfEdges, visited: &mut Vec<bool>, mesh: &mut PackedMesh, vertex: impl Fn(usize, usize) -> u32) {
    let vertex = |edge| vertex(edge, edges.start(edge));
    visited.clear();
    visited.resize(edges.vertices.len() / 3, false);
    // Runs that start at a dead end are longest, so those go first.
    for most_exits in [1, 1, 3] {
        for triangle in 0..visited.len() {
            let exit = |edge: usize, visited: &[bool]| edges.twin(edge).filter(|twin| !visited[twin / 3]);
            let mut exits = (3 * triangle..3 * triangle + 3).filter(|edge| exit(*edge, visited).is_some());
            if visited[triangle] || exits.clone().count() > most_exits {
                continue;
            }
            // The strip has just drawn `entry`, and ended at its end if `forward`.
            let (mut entry, mut forward) = (exits.next().map_or(3 * triangle, previous), true);
            mesh.begin(vertex(entry), vertex(next(entry)));
            loop {
                visited[entry / 3] = true;
                let (straight, turning) =
                    if forward { (next(entry), previous(entry)) } else { (previous(entry), next(entry)) };
                let turn = exit(turning, visited).filter(|_| exit(straight, visited).is_none());
                if turn.is_some() {
                    mesh.push(vertex(if forward { entry } else { next(entry) }));
                }
                mesh.push(vertex(previous(entry)));
                let Some(onward) = turn.or_else(|| exit(straight, visited)) else { break };
                (entry, forward) = (onward, forward == turn.is_some());
            }
        }
    }
}
