//! Boards to be solved together, and solutions to be scored together.

use super::{
    cost::{BatchCost, LIST, estimate},
    records::{Goals, Manifest, Records},
    window::Input,
};
use crate::{
    api::{
        Metric, Notation, Outcome, SolveBatchRequest, SolveOptions, Verdict, VerifyBatchRequest,
        VerifyRequest,
    },
    puzzle::{Board, Goal, Shape, Tile},
};

/// Boards of any shapes and goals, to be solved together. Push until it [is full](Batch::is_full).
pub struct Batch {
    options: SolveOptions,
    records: Records<()>,
    cost: BatchCost,
}

impl Batch {
    /// An empty batch.
    pub fn new(options: SolveOptions) -> Batch {
        Batch {
            // The client restores the order, so a hard board need not hold up those behind it.
            options: SolveOptions { unordered: true, ..options },
            records: Records::default(),
            cost: BatchCost::default(),
        }
    }

    /// Adds a board.
    pub fn push(&mut self, board: &Board, goal: &impl AsRef<Goal>) {
        self.push_tiles(board.shape(), board.tiles(), goal);
    }

    /// Adds tiles that the server has yet to check.
    #[inline]
    pub fn push_tiles(&mut self, shape: Shape, tiles: &[Tile], goal: &impl AsRef<Goal>) {
        let goal = goal.as_ref();
        if goal.shape() != shape || tiles.len() != shape.cells() {
            return self.push_invalid(format!("the tiles do not fit a {} goal", goal.shape()));
        }
        self.cost.add_board(self.cost_of(tiles, goal.tiles()));
        self.records.push((shape, ()), tiles, Goals::Shared(goal), 1);
    }

    /// Adds the first of some boards, packed end to end, until it is full. Returns how many it took.
    ///
    /// # Panics
    ///
    /// If `tiles` is not whole boards of this shape, or `goals` does not match them.
    pub fn push_packed(&mut self, shape: Shape, tiles: &[Tile], goals: Goals) -> usize {
        assert!(goals.fit(shape, tiles), "the tiles and goals are not {shape} boards");
        let mut count = 0;
        for board in tiles.chunks_exact(shape.cells()) {
            if self.is_full() {
                break;
            }
            self.cost.add_packed_board(self.cost_of(board, goals.of(shape, count)), count);
            count += 1;
        }
        if count > 0 {
            self.records.push((shape, ()), &tiles[..count * shape.cells()], goals, count);
        }
        count
    }

    #[inline]
    fn cost_of(&self, tiles: &[Tile], goal: &[Tile]) -> usize {
        let cost = estimate(tiles, goal, self.options.algorithm == 0);
        if self.options.all_solutions { cost.max(LIST) } else { cost }
    }

    /// Whether this board is likely to hold up the answers so far, and so should start the next batch.
    #[inline]
    pub fn is_delayed_by(&self, tiles: &[Tile], goal: &impl AsRef<Goal>) -> bool {
        self.cost.is_delayed_by(self.cost_of(tiles, goal.as_ref().tiles()))
    }

    /// Holds the place of a record that is not a board. Its answer is `INVALID`, with this cause.
    pub fn push_invalid(&mut self, cause: String) {
        self.cost.add_text(cause.len());
        self.records.push_invalid(Outcome::Invalid.into(), cause);
    }

    /// Whether it should be sent before more is pushed.
    #[inline]
    pub fn is_full(&self) -> bool {
        self.cost.is_full()
    }

    pub(super) fn into_input<T>(self, tag: T) -> Input<SolveBatchRequest, (Manifest, T)> {
        let Records { groups, order, count } = self.records;
        let parts = groups.into_iter().map(|group| {
            let ((), packed, _) = group.into_parts(self.options.metric().into());
            let (width, height) = packed.size();
            let request = SolveBatchRequest {
                id: 0,
                width,
                height,
                tiles: packed.tiles.clone(),
                goal: packed.shared_goal(),
                goals: packed.goals.clone(),
                options: Some(self.options),
                include_progress: false,
            };
            (request, packed)
        });
        let (requests, groups) = parts.unzip();
        let manifest =
            Manifest { groups, order, counts_solutions: self.options.counts_solutions() };
        Input { requests, records: count, tag: (manifest, tag) }
    }
}

/// How solutions are read and scored. Its fields are those of a [`VerifyRequest`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct VerifyOptions {
    /// How the moves are written.
    pub notation: Notation,
    /// What counts as a step.
    pub metric: Metric,
    /// For both of a record's searches together. 0 means the server's default.
    pub time_limit_ms: u32,
    /// Skips the searches.
    pub replay_only: bool,
    /// Adds what the searches cost.
    pub include_stats: bool,
}

/// Solutions to be scored together. Push until it [is full](VerifyBatch::is_full).
#[derive(Default)]
pub struct VerifyBatch {
    records: Records<VerifyOptions>,
    /// The records' ids, up to the last one that has one.
    pub(super) ids: Vec<u64>,
    cost: BatchCost,
}

impl VerifyBatch {
    /// Adds a board and its solution.
    pub fn push(&mut self, request: VerifyRequest) {
        self.ids.resize(self.records.count, 0);
        self.ids.push(request.id);
        match parse(&request) {
            Ok((options, board, goal)) => {
                let (shape, goals) = (board.shape(), Goals::Shared(&goal));
                self.add_cost(options, board.tiles(), goal.tiles(), &request.moves);
                let group = self.records.push((shape, options), board.tiles(), goals, 1);
                group.moves.push(request.moves);
            }
            Err(cause) => self.push_invalid(Verdict::InvalidBoard, cause),
        }
    }

    /// Adds the first of some boards, packed end to end, until it is full. It takes one of `moves`
    /// for each, and returns how many it took.
    ///
    /// # Panics
    ///
    /// If `tiles` is not whole boards of this shape, or `goals` does not match them.
    pub fn push_packed(
        &mut self,
        options: VerifyOptions,
        shape: Shape,
        tiles: &[Tile],
        goals: Goals,
        moves: impl IntoIterator<Item = impl Into<String>>,
    ) -> usize {
        assert!(goals.fit(shape, tiles), "the tiles and goals are not {shape} boards");
        let mut records = tiles.chunks_exact(shape.cells()).zip(moves);
        let mut taken: Vec<String> = vec![];
        while !self.is_full()
            && let Some((board, moves)) = records.next()
        {
            let moves = moves.into();
            self.add_cost(options, board, goals.of(shape, taken.len()), &moves);
            taken.push(moves);
        }
        let count = taken.len();
        if count > 0 {
            let tiles = &tiles[..count * shape.cells()];
            self.records.push((shape, options), tiles, goals, count).moves.append(&mut taken);
        }
        count
    }

    fn add_cost(&mut self, options: VerifyOptions, tiles: &[Tile], goal: &[Tile], moves: &str) {
        self.cost.add_text(moves.len() + tiles.len());
        if !options.replay_only {
            self.cost.add_board(estimate(tiles, goal, true));
        }
    }

    /// Whether searching this board is likely to hold up the scores so far.
    pub fn is_delayed_by(&self, tiles: &[Tile], goal: &impl AsRef<Goal>) -> bool {
        self.cost.is_delayed_by(estimate(tiles, goal.as_ref().tiles(), true))
    }

    /// Holds the place of a record that cannot be sent. Its score has this verdict and cause.
    pub fn push_invalid(&mut self, verdict: Verdict, cause: String) {
        self.cost.add_text(cause.len());
        self.records.push_invalid(verdict.into(), cause);
    }

    /// Whether it should be sent before more is pushed.
    pub fn is_full(&self) -> bool {
        self.cost.is_full()
    }

    pub(super) fn into_input<T>(self, tag: T) -> Input<VerifyBatchRequest, (Manifest, T)> {
        let Records { groups, order, count } = self.records;
        let parts = groups.into_iter().map(|group| {
            let metric = group.options.metric;
            let (options, packed, moves) = group.into_parts(metric.into());
            let (width, height) = packed.size();
            let request = VerifyBatchRequest {
                id: 0,
                width,
                height,
                tiles: packed.tiles.clone(),
                goal: packed.shared_goal(),
                goals: packed.goals.clone(),
                moves,
                notation: options.notation.into(),
                time_limit_ms: options.time_limit_ms,
                replay_only: options.replay_only,
                include_stats: options.include_stats,
                unordered: true,
                metric: metric.into(),
            };
            (request, packed)
        });
        let (requests, groups) = parts.unzip();
        let manifest = Manifest { groups, order, counts_solutions: false };
        Input { requests, records: count, tag: (manifest, tag) }
    }
}

/// A request's options, board and goal, or why it has none. Only real boards can be packed.
fn parse(request: &VerifyRequest) -> Result<(VerifyOptions, Board, Goal), String> {
    let VerifyRequest { notation, time_limit_ms, replay_only, include_stats, .. } = *request;
    let notation = Notation::try_from(notation).map_err(|error| format!("notation: {error}"))?;
    let metric = Metric::try_from(request.metric).map_err(|error| format!("metric: {error}"))?;
    let shape = Shape::holding(request.tiles.len(), request.width as usize)
        .map_err(|error| error.to_string())?;
    let goal = match &request.goal[..] {
        [] => Board::standard(shape).into(),
        goal => Goal::new(shape, goal).map_err(|error| format!("in the goal, {error}"))?,
    };
    let board = goal.board(&request.tiles).map_err(|error| error.to_string())?;
    Ok((VerifyOptions { notation, metric, time_limit_ms, replay_only, include_stats }, board, goal))
}
