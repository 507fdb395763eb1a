//! The four trees of a fleet's program, and their sensors. Sensors are bit fields, so that a few stores fill a row.

use evoteam_core::lanes::Vec2;
use evoteam_core::program::{Code, Op, Output, Port, Primitive, Semantics, Sensor, Tree, Type, Vocabulary};

use super::cost_to_go::UNIT;

/// The names of the trees.
pub const TREES: [&str; 4] = ["cost", "move", "priority", "speak"];
pub const COST: usize = 0;
pub const MOVE: usize = 1;
pub const PRIORITY: usize = 2;
pub const SPEAK: usize = 3;

/// At the root of the `priority` tree, this function has moves settled by PIBT in place of rounds of claims.
pub const PIBT: &str = "pibt";

// The 32-bit words of a row of sensors: about the agent, its trip, an edge, a move, the path beyond it, and a round.
pub const OWN: usize = 0;
pub const TRIP_AGE: usize = 1;
pub const TRIP_COST: usize = 2;
pub const EDGE: usize = 3;
pub const MOVE_EXTRA: usize = 4;
pub const MOVE_RISE: usize = 5;
pub const SEEN: usize = 6;
pub const HEARD: usize = 7;
pub const PATH: usize = 8;
pub const TALK: usize = 9;
pub const WORDS: usize = 10;

/// A sensor, and where its value lies in a row.
#[derive(Clone, Copy, Debug)]
pub struct PackedSensor {
    name: &'static str,
    trees: &'static [usize],
    /// The fewest rounds of messages with which the sensor exists.
    rounds: usize,
    pub word: usize,
    pub shift: u32,
    pub mask: i32,
    /// The value of the lowest bit.
    pub scale: f32,
}

impl PackedSensor {
    /// Packs a count into the sensor's bits, saturating.
    #[inline(always)]
    pub fn of(self, count: impl Into<u32>) -> i32 {
        (count.into().min(self.mask as u32) << self.shift) as i32
    }

    /// Unpacks the sensor's value from a word.
    pub fn value(self, word: i32) -> f32 {
        (word >> self.shift & self.mask) as f32 * self.scale
    }

    /// Whether some code reads this sensor.
    pub fn is_in(self, code: &Code) -> bool {
        code.sensors().iter().any(|sensor| SENSORS[usize::from(sensor.kind)].name == self.name)
    }

    /// Packs the nearest value that the sensor's bits can hold.
    pub fn near(self, value: f32) -> i32 {
        self.of((value / self.scale + 0.5) as u32)
    }
}

macro_rules! sensors {
    ($($constant:ident $name:literal $trees:expr, $rounds:literal, $word:ident[$shift:literal, $bits:literal] / $per:expr;)*) => {
        $(pub const $constant: PackedSensor = PackedSensor {
            name: $name,
            trees: &$trees,
            rounds: $rounds,
            word: $word,
            shift: $shift,
            mask: (u32::MAX >> (32 - $bits)) as i32,
            scale: 1.0 / $per as f32,
        };)*
        /// Every sensor. Its index here is the kind of its port.
        pub const SENSORS: &[PackedSensor] = &[$($constant),*];
    };
}

// Name, trees, fewest rounds, word[first bit, bits] / the count that reads as 1. docs/worlds/fleet.md says what each means.
sensors! {
    CROWD "Crowd" [COST, MOVE, PRIORITY, SPEAK], 0, OWN[0, 7] / 32;
    STUCK "Stuck" [MOVE, PRIORITY, SPEAK], 0, OWN[7, 8] / 16;
    WAITED "Waited" [MOVE, PRIORITY, SPEAK], 0, OWN[15, 3] / 4;
    HOME "Home" [MOVE, PRIORITY, SPEAK], 0, OWN[18, 1] / 1;
    LEAVING "Leaving" [MOVE, PRIORITY, SPEAK], 0, OWN[19, 1] / 1;
    HEMMED "Hemmed" [PRIORITY, SPEAK], 0, OWN[20, 1] / 1;
    RANK "Rank" [PRIORITY], 0, OWN[21, 10] / 1024;
    AGE "Age" [PRIORITY], 0, TRIP_AGE[0, 32] / 16;
    TO_GO "ToGo" [PRIORITY], 0, TRIP_COST[0, 32] / (16 * UNIT);
    LANE "Lane" [COST, MOVE], 0, EDGE[0, 1] / 1;
    LANE2 "Lane2" [COST], 0, EDGE[1, 1] / 1;
    NARROW "Narrow" [COST, MOVE], 0, EDGE[2, 1] / 1;
    WALL_RIGHT "WallRight" [COST], 0, EDGE[3, 1] / 1;
    DEEPER "Deeper" [MOVE], 0, EDGE[4, 1] / 1;
    AGAINST "Against" [COST, MOVE], 0, EDGE[5, 7] / 32;
    TRAFFIC "Traffic" [COST, MOVE], 0, EDGE[12, 7] / 32;
    HEADWIND "Headwind" [COST], 0, EDGE[19, 8] / 32;
    EXTRA "Extra" [MOVE], 0, MOVE_EXTRA[0, 32] / UNIT;
    RISE "Rise" [MOVE], 0, MOVE_RISE[0, 32] / UNIT;
    OCCUPIED "Occupied" [MOVE], 0, SEEN[0, 1] / 1;
    STILL "Still" [MOVE], 0, SEEN[1, 1] / 1;
    BESIDE "Beside" [MOVE], 0, SEEN[2, 3] / 1;
    WAIT "Wait" [MOVE], 0, SEEN[8, 1] / 1;
    BACK "Back" [MOVE], 0, SEEN[9, 1] / 1;
    NOISE "Noise" [MOVE, PRIORITY], 0, SEEN[10, 6] / 64;
    QUEUE "Queue" [MOVE], 0, PATH[0, 4] / 4;
    ONCOMING "Oncoming" [MOVE], 1, PATH[4, 4] / 4;
    BARRING "Barring" [MOVE], 1, PATH[8, 4] / 4;
    HEAD_ON "HeadOn" [MOVE], 1, HEARD[0, 1] / 1;
    YIELD "Yield" [MOVE], 1, HEARD[1, 1] / 1;
    OUTBID "Outbid" [MOVE], 1, HEARD[2, 1] / 1;
    IN_WAY "InWay" [MOVE], 1, HEARD[3, 1] / 1;
    RIVALS "Rivals" [MOVE], 1, HEARD[4, 3] / 1;
    ROUND "Round" [SPEAK], 1, TALK[0, 7] / 1;
    CHANGED "Changed" [SPEAK], 1, TALK[7, 1] / 1;
    CONTESTED "Contested" [SPEAK], 1, TALK[8, 3] / 1;
    TOUCHING "Touching" [SPEAK], 1, TALK[11, 3] / 1;
    TROUBLED "Troubled" [SPEAK], 1, TALK[14, 1] / 1;
}

/// The sensors that need the estimated traffic flow.
pub const FLOW: [PackedSensor; 3] = [AGAINST, TRAFFIC, HEADWIND];

/// The language of fleets with this many rounds, in which searches change the `evolving` trees.
pub fn vocabulary(rounds: usize, evolving: &[usize], one_shot: bool) -> Vocabulary {
    use Type::Number;
    let mut vocabulary = Vocabulary::new(TREES.map(|name| Output::new(name, Number)).into());
    vocabulary.add_numbers();
    let pibt = Primitive::new(PIBT, &[Number; 2], Number, Semantics::Apply(Op::Sum)).weighted(0.0);
    vocabulary.add_for(Primitive { marks_root: true, ..pibt }, |tree| tree == PRIORITY);
    let mut rise = 0;
    for (kind, packed) in (0..).zip(SENSORS) {
        if packed.rounds > rounds {
            vocabulary.withhold(packed.name, "it needs messages, and world.rounds is 0");
            continue;
        }
        let sensor = Sensor::new(Port::new(kind, 0), 0.0..=packed.mask as u32 as f32 * packed.scale);
        // Fixed lanes help at once, and then keep a search from the better ones that `Headwind` gives.
        let is_rare = [LANE, LANE2, WALL_RIGHT, AGAINST].iter().any(|rare| rare.name == packed.name);
        let weight = if is_rare { 0.1 } else { f32::from(one_shot || packed.name != HOME.name) };
        rise = if packed.name == RISE.name { vocabulary.primitives().len() as u16 } else { rise };
        let primitive = Primitive::new(packed.name, &[], Number, Semantics::Sense(sensor)).weighted(weight);
        vocabulary.add_for(primitive, |tree| packed.trees.contains(&tree));
    }
    let constant = |x| vocabulary.literal(Number, Vec2 { x, y: 0.0 });
    for (tree, node) in [constant(1.0), vocabulary.node(rise), constant(0.0), constant(1.0)].into_iter().enumerate() {
        vocabulary.set_fallback(tree, Tree::new(&[node]), evolving.contains(&tree));
    }
    vocabulary
}
