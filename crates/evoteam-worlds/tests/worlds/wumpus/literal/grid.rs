//! The map, cell by cell, with paths from breadth-first search.

use std::collections::VecDeque;

pub type Point = (i32, i32);

/// Up, down, right, left.
const MOVES: [Point; 4] = [(0, -1), (0, 1), (1, 0), (-1, 0)];

#[derive(Clone, Copy, PartialEq)]
pub enum Ground {
    Hallway,
    Wall,
    Room(usize),
}

pub struct Grid {
    size: Point,
    ground: Vec<Ground>,
    pub corners: Vec<Point>,
    /// For each room, the length of the path from each cell to its entry.
    paths: Vec<Vec<u16>>,
}

impl Grid {
    pub fn new(rooms: usize) -> Self {
        let columns = (rooms as f64 * 4.0 / 3.0).sqrt().ceil() as i32;
        let rows = (rooms as i32 + columns - 1) / columns;
        let mut corners: Vec<Point> =
            (0..rooms as i32).map(|lot| (14 + 30 * (lot % columns), 29 + 30 * (lot / columns))).collect();
        let drop_off = (14 + 30 * ((columns - 1) / 2), 29 + 30 * ((rows - 1) / 2));
        corners.sort_by_key(|&corner| corner != drop_off);

        let size = (30 * columns + 20, 30 * rows + 50);
        let mut grid = Self { size, ground: vec![Ground::Hallway; (size.0 * size.1) as usize], corners, paths: vec![] };
        for room in 0..rooms {
            for (x, y) in (-1..=22).flat_map(|x| (-1..=22).map(move |y| (x, y))) {
                let index = grid.index(grid.inside(room, (x, y)));
                grid.ground[index] = match (x, y) {
                    (11, 22) => Ground::Hallway,
                    (0..22, 0..22) => Ground::Room(room),
                    _ => Ground::Wall,
                };
            }
        }
        grid.paths = (0..rooms).map(|room| grid.flood(grid.entry(room))).collect();
        grid
    }

    fn index(&self, (x, y): Point) -> usize {
        (y * self.size.0 + x) as usize
    }

    pub fn inside(&self, room: usize, (x, y): Point) -> Point {
        (self.corners[room].0 + x, self.corners[room].1 + y)
    }

    pub fn entry(&self, room: usize) -> Point {
        self.inside(room, (11, 21))
    }

    pub fn ground(&self, at: Point) -> Ground {
        let on_grid = (0..self.size.0).contains(&at.0) && (0..self.size.1).contains(&at.1);
        if on_grid { self.ground[self.index(at)] } else { Ground::Wall }
    }

    pub fn room(&self, at: Point) -> Option<usize> {
        if let Ground::Room(room) = self.ground(at) { Some(room) } else { None }
    }

    fn neighbours(&self, (x, y): Point) -> impl Iterator<Item = Point> {
        MOVES.iter().map(move |(dx, dy)| (x + dx, y + dy)).filter(|&at| self.ground(at) != Ground::Wall)
    }

    fn flood(&self, start: Point) -> Vec<u16> {
        let mut lengths = vec![u16::MAX; self.ground.len()];
        lengths[self.index(start)] = 0;
        let mut queue = VecDeque::from([start]);
        while let Some(at) = queue.pop_front() {
            for next in self.neighbours(at) {
                if lengths[self.index(next)] == u16::MAX {
                    lengths[self.index(next)] = lengths[self.index(at)] + 1;
                    queue.push_back(next);
                }
            }
        }
        lengths
    }

    pub fn nearest(&self, at: Point, wanted: impl Fn(usize) -> bool) -> Option<usize> {
        let length = |room: usize| if self.room(at) == Some(room) { 0 } else { self.paths[room][self.index(at)] };
        (0..self.corners.len()).filter(|&room| wanted(room)).min_by_key(|&room| length(room))
    }

    /// One move towards a cell of a room.
    pub fn advance(&self, at: Point, room: usize, to: Point) -> Point {
        if self.room(at) != Some(room) {
            let lengths = &self.paths[room];
            self.neighbours(at).find(|&next| lengths[self.index(next)] < lengths[self.index(at)]).unwrap()
        } else if at.1 != to.1 {
            (at.0, at.1 + (to.1 - at.1).signum())
        } else {
            (at.0 + (to.0 - at.0).signum(), at.1)
        }
    }
}
