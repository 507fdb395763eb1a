//! The rooms and the ways between them. Rooms stand in a lattice, so a shortest path is a formula and needs no search.

/// The cells along a side of a room.
pub const SIDE: i32 = 22;
/// From one room to the next.
const PITCH: i32 = 30;
/// The top-left cell of the first lot.
const ORIGIN: CaveCell = CaveCell { x: 14, y: 29 };

/// A cell, with y down.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct CaveCell {
    /// The column.
    pub x: i32,
    /// The row.
    pub y: i32,
}

impl CaveCell {
    pub(super) fn shifted(self, x: i32, y: i32) -> Self {
        Self { x: self.x + x, y: self.y + y }
    }

    /// The moves to another cell, if nothing is in the way.
    pub(super) fn moves_to(self, other: Self) -> i32 {
        (self.x - other.x).abs() + (self.y - other.y).abs()
    }

    pub(super) fn distance2(self, other: Self) -> f64 {
        f64::from((self.x - other.x).pow(2) + (self.y - other.y).pow(2))
    }
}

/// The cells that a walk leads through in turn, going vertically and then horizontally to each. They may repeat.
pub type Route = [CaveCell; 4];

/// The walls. Room 0 is the drop-off, and the others follow in reading order.
#[derive(Clone, Debug)]
pub struct Cave {
    pub width: i32,
    pub height: i32,
    /// The top-left cell of each room.
    corners: Vec<CaveCell>,
    /// The rooms of each column, from the top.
    columns: Vec<Vec<usize>>,
}

/// A cell, with what lies around it.
#[derive(Clone, Copy, Debug)]
pub struct Location {
    pub cell: CaveCell,
    /// The room that the cell is in.
    pub room: Option<usize>,
    /// The room that the cell is in, or whose door it is.
    behind_wall: Option<usize>,
    /// The first cell beyond that door, or else the cell itself.
    outside: CaveCell,
    /// The first and last row that can be reached from `outside` in a straight line.
    clear: (i32, i32),
    /// The nearest columns to the left and right that no wall crosses.
    gaps: (i32, i32),
}

impl Cave {
    /// Lays rooms out in about four columns to three rows, with the drop-off in the middle.
    pub fn new(rooms: usize) -> Self {
        let across = (1..).find(|across| 3 * across * across >= 4 * rooms).unwrap_or(1);
        let down = rooms.div_ceil(across);
        let middle = (down - 1) / 2 * across + (across - 1) / 2;
        let mut corners = vec![ORIGIN; rooms];
        let mut columns = vec![Vec::new(); across];
        for lot in 0..rooms {
            let room = if lot == middle { 0 } else { lot + usize::from(lot < middle) };
            corners[room] = ORIGIN.shifted(PITCH * (lot % across) as i32, PITCH * (lot / across) as i32);
            columns[lot % across].push(room);
        }
        Self { width: PITCH * across as i32 + 20, height: PITCH * down as i32 + 50, corners, columns }
    }

    pub fn rooms(&self) -> usize {
        self.corners.len()
    }

    /// A cell of a room, counted from its top left.
    pub fn cell(&self, room: usize, x: i32, y: i32) -> CaveCell {
        self.corners[room].shifted(x, y)
    }

    /// The cell just inside a room's door.
    pub fn entry(&self, room: usize) -> CaveCell {
        self.cell(room, SIDE / 2, SIDE - 1)
    }

    pub fn door(&self, room: usize) -> CaveCell {
        self.cell(room, SIDE / 2, SIDE)
    }

    /// The cell just outside a room's door.
    fn outside_door(&self, room: usize) -> CaveCell {
        self.cell(room, SIDE / 2, SIDE + 1)
    }

    /// Whether a cell is a door, or outside all walls.
    pub fn is_hallway(&self, cell: CaveCell) -> bool {
        let location = self.location(cell);
        location.behind_wall.map_or(cell.y <= location.clear.1, |room| cell == self.door(room))
    }

    #[inline]
    pub fn location(&self, cell: CaveCell) -> Location {
        let mut location =
            Location { cell, room: None, behind_wall: None, outside: cell, clear: (0, self.height), gaps: (0, 0) };
        // Left of the first wall this wraps, to far beyond the last column.
        let from_wall = (cell.x - (ORIGIN.x - 1)).cast_unsigned();
        let (column, within) = (from_wall / PITCH as u32, (from_wall % PITCH as u32) as i32);
        let Some(rooms) = self.columns.get(column as usize).filter(|_| within < SIDE + 2) else { return location };
        location.gaps = (cell.x - within - 1, cell.x - within + SIDE + 2);
        let above = rooms.len().min(((cell.y - ORIGIN.y + PITCH) / PITCH) as usize);
        if let Some(&below) = rooms.get(above) {
            location.clear.1 = self.corners[below].y - 2;
        }
        if let Some(&room) = rooms[..above].last() {
            let outside_door = self.outside_door(room);
            location.clear.0 = outside_door.y;
            if cell.y < outside_door.y {
                (location.behind_wall, location.outside) = (Some(room), outside_door);
                location.room = (cell.y < outside_door.y - 1).then_some(room);
            }
        }
        location
    }

    /// The nearest of some rooms by path. Ties go to the lowest number.
    #[inline]
    pub fn nearest(&self, from: &Location, rooms: impl Iterator<Item = usize>) -> Option<usize> {
        let (outside, (left, right)) = (from.outside, from.gaps);
        let rank = |room: usize| {
            let outside_door = self.outside_door(room);
            let blocked = (outside_door.y < from.clear.0) | (outside_door.y > from.clear.1);
            let detour = (outside.x.min(outside_door.x) - left).min(right - outside.x.max(outside_door.x)).max(0);
            let moves = outside.moves_to(outside_door) + 2 * detour * i32::from(blocked) + 1;
            (moves * i32::from(from.behind_wall != Some(room))) << 16 | room as i32
        };
        let least = rooms.map(rank).fold(i32::MAX, i32::min);
        (least < i32::MAX).then_some(least as u16 as usize)
    }

    /// The path to a cell of a room: the shortest to its entry, with ties going up, down, right, left, and on from there.
    #[inline]
    pub fn route(&self, from: &Location, room: usize, to: CaveCell) -> Route {
        if from.behind_wall == Some(room) {
            return [to; 4];
        }
        let outside_door = self.outside_door(room);
        [from.room.map_or(from.cell, |own| self.entry(own)), from.turn_towards(outside_door), outside_door, to]
    }
}

impl Location {
    /// Where the path to the cell outside a door rounds the walls in the way. With none in the way, it is that cell.
    #[inline]
    fn turn_towards(&self, outside_door: CaveCell) -> CaveCell {
        let y = outside_door.y.max(self.clear.0).min(self.clear.1);
        let (left, right) = self.gaps;
        let column = if self.outside.x + outside_door.x.max(left).min(right) >= left + right { right } else { left };
        CaveCell { x: if y == outside_door.y { outside_door.x } else { column }, y }
    }
}

/// An agent's moves, one a step, from which its cell in any step follows.
#[derive(Clone, Copy, Debug, Default)]
pub struct TimedRoute {
    /// The start and the corners of the route, each with the number of moves that reach it.
    stops: [(CaveCell, i32); 5],
    /// The step of the first move.
    pub begins: u32,
    /// The step after the last move.
    pub ends: u32,
}

impl TimedRoute {
    /// A walk whose first move is in `step`.
    #[inline]
    pub fn new(from: CaveCell, route: Route, step: u32) -> Self {
        let mut stops = [(from, 0); 5];
        for (leg, to) in route.into_iter().enumerate() {
            stops[leg + 1] = (to, stops[leg].1 + stops[leg].0.moves_to(to));
        }
        Self { stops, begins: step, ends: step + stops[4].1 as u32 }
    }

    /// A walk that stands still from `step` on.
    pub fn stay(at: CaveCell, step: u32) -> Self {
        Self { stops: [(at, 0); 5], begins: step, ends: step }
    }

    /// The moves that are made before the turn in `step`.
    #[inline]
    pub fn moves_before(&self, step: u32) -> u32 {
        step.min(self.ends) - self.begins
    }

    /// The cell before the turn in `step`.
    #[inline]
    pub fn cell_before(&self, step: u32) -> CaveCell {
        let moves = self.moves_before(step) as i32;
        let leg: usize = self.stops[1..4].iter().map(|stop| usize::from(stop.1 <= moves)).sum();
        let ((from, before), (to, _)) = (self.stops[leg], self.stops[leg + 1]);
        let within = |length: i32, reach: i32| length.max(-reach).min(reach);
        let down = within(to.y - from.y, moves - before);
        from.shifted(within(to.x - from.x, moves - before - down.abs()), down)
    }
}
