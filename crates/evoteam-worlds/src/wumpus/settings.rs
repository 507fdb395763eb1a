//! The settings of the Wumpus World.

evoteam_core::settings! {
    /// What can be set in the Wumpus World.
    pub struct WumpusSettings {
        /// The agents that search rooms and carry gold.
        carriers: usize = 5, in 1..=1000;
        /// The agents that kill wumpuses.
        fighters: usize = 3, in 1..=1000;
        /// The rooms, the drop-off among them. The grid grows to hold them.
        rooms: usize = 12, in 2..=2000;
        /// The wumpuses, at most one in each room but the drop-off.
        wumpuses: usize = 5, in 0..=1999;
        /// The pieces of gold.
        gold: usize = 10, in 1..=10_000;
        /// The step after which an episode is unfinished.
        steps: u32 = 2000, in 1..=1_000_000;
        /// The energy of a move.
        move_cost: f64 = 1.0, in 0.0..=1e9;
        /// The energy of a pick-up, even one that fails.
        pickup_cost: f64 = 1.0, in 0.0..=1e9;
        /// The energy of dropping gold off.
        drop_cost: f64 = 1.0, in 0.0..=1e9;
        /// The energy of a shot.
        shoot_cost: f64 = 1.0, in 0.0..=1e9;
        /// The energy of a message to one recipient.
        message_cost: f64 = 1.0, in 0.0..=1e9;
    }
}
