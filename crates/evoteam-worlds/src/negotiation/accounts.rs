//! What an episode's deals come to: utilities, the team's fitness and coalitions.

/// How things ended for one agent and its hole.
#[derive(Clone, Copy)]
pub struct Account {
    pub moves: i32,
    /// What the filled hole is worth to the agent.
    pub reward: u32,
    pub filled: bool,
    /// The agent that may fill the hole.
    pub holder: usize,
    /// The part of the reward that goes to the holder.
    pub share: f32,
}

/// The deals whose hole was filled, as (owner, acceptor).
pub fn kept_deals(accounts: &[Account]) -> impl Iterator<Item = (usize, usize)> {
    let filled = accounts.iter().enumerate().filter(|(_, account)| account.filled);
    filled.map(|(owner, account)| (owner, account.holder)).filter(|(owner, holder)| owner != holder)
}

/// Writes each agent's utility.
pub fn utilities(accounts: &[Account], utilities: &mut [f64]) {
    for (account, utility) in accounts.iter().zip(&mut *utilities) {
        *utility = if account.filled { f64::from(account.reward) } else { 0.0 } - f64::from(account.moves);
    }
    for (owner, acceptor) in kept_deals(accounts) {
        let payment = f64::from(accounts[owner].share) * f64::from(accounts[owner].reward);
        utilities[owner] -= payment;
        utilities[acceptor] += payment;
    }
}

/// The Nash product of the utilities, which replaces the steps to spare in fitness. Unlike a sum, it rewards an even split.
pub fn nash_product(utilities: &[f64], step_limit: usize) -> f64 {
    let slack = step_limit as f64 + 1.0;
    utilities.iter().fold(slack, |product, utility| product * (slack + utility) / slack)
}

/// The utilities, the deals and the coalitions in words.
pub fn remarks(accounts: &[Account]) -> Vec<String> {
    let mut gains = vec![0.0; accounts.len()];
    utilities(accounts, &mut gains);
    let rounded = |number: f64| (number * 1000.0).round() / 1000.0 + 0.0;
    let mut remarks = Vec::new();
    for (agent, (&Account { moves, reward, .. }, gain)) in accounts.iter().zip(gains).enumerate() {
        remarks.push(format!("Agent {agent} has utility {} (moves: {moves}, solo cost: {reward}).", rounded(gain)));
    }
    for (owner, &Account { holder, share, filled, .. }) in accounts.iter().enumerate() {
        if holder != owner {
            let share = rounded(share.into());
            let outcome = if filled { "filled it" } else { "left it open" };
            remarks.push(format!("Agent {holder} took on agent {owner}'s hole for a share of {share}, and {outcome}."));
        }
    }
    remarks.push(format!("The coalition structure is {}.", coalitions(accounts)));
    remarks
}

/// The groups that kept deals connect, written like `{{0,2},{1}}`.
fn coalitions(accounts: &[Account]) -> String {
    // A group goes by its lowest member.
    let mut groups: Vec<usize> = (0..accounts.len()).collect();
    for (owner, acceptor) in kept_deals(accounts) {
        let (low, high) = (groups[owner].min(groups[acceptor]), groups[owner].max(groups[acceptor]));
        groups.iter_mut().filter(|group| **group == high).for_each(|group| *group = low);
    }
    let members = |group: usize| (0..groups.len()).filter(|&agent| groups[agent] == group).collect::<Vec<_>>();
    let coalitions: Vec<_> = (0..groups.len()).map(members).filter(|members| !members.is_empty()).collect();
    format!("{coalitions:?}").replace('[', "{").replace(']', "}").replace(' ', "")
}
