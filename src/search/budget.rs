//! What a search may spend: a slice of time, and memory leased from a shared allowance.

use std::{
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
    time::{Duration, Instant},
};

/// The time for which a search may run before it pauses. Reading the clock costs about 30 ns, so
/// searches check it every 10 to 50 µs.
#[derive(Clone, Copy, Debug)]
pub struct TimeSlice {
    end: Instant,
}

impl TimeSlice {
    /// The slice that ends at `end`.
    pub fn until(end: Instant) -> TimeSlice {
        TimeSlice { end }
    }

    /// The slice that starts now.
    pub fn of(length: Duration) -> TimeSlice {
        TimeSlice::until(Instant::now() + length)
    }

    /// Whether it is time to pause.
    #[inline]
    pub fn is_over(self) -> bool {
        Instant::now() >= self.end
    }
}

/// A [`Lease`] could not grow.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("out of memory")]
pub struct OutOfMemory;

/// Leases up to this size may use the reserve. It is enough for most searches of easy boards.
const SMALL_LEASE: usize = 1 << 20;

/// One part in this many of a shared budget is reserved for small leases.
const RESERVE_DIVISOR: usize = 8;

/// A budget is tight once one part in this many is leased. Paused searches then give their memory
/// back, which leaves the running ones room to grow.
const TIGHT_DIVISOR: usize = 4;

/// An allowance of bytes that many holders share. It may be [part](MemoryBudget::part) of a larger one.
#[derive(Debug)]
pub struct MemoryBudget {
    capacity: usize,
    per_lease: usize,
    /// What is kept for small leases, so that large ones cannot starve them.
    reserve: usize,
    used: AtomicUsize,
    /// The budget from which it borrows whatever it uses beyond `own` bytes.
    pool: Option<Arc<MemoryBudget>>,
    own: usize,
}

impl MemoryBudget {
    /// An allowance of `capacity` bytes, of which one lease may hold `per_lease`.
    pub fn new(capacity: usize, per_lease: usize) -> Arc<MemoryBudget> {
        let reserve = if per_lease < capacity { capacity / RESERVE_DIVISOR } else { 0 };
        Arc::new(MemoryBudget {
            capacity,
            per_lease,
            reserve,
            used: 0.into(),
            pool: None,
            own: capacity,
        })
    }

    /// An allowance of up to `cap` bytes, which has `own` bytes and borrows the rest from this one.
    /// `per_lease` is given its capacity, and says what one lease may hold.
    pub fn part(
        self: &Arc<Self>,
        own: usize,
        cap: usize,
        per_lease: impl Fn(usize) -> usize,
    ) -> Arc<MemoryBudget> {
        let capacity = cap.min(own.saturating_add(self.capacity));
        let (per_lease, pool) = (per_lease(capacity), Some(Arc::clone(self)));
        // The reserve must leave large leases some of the bytes that the part is sure of.
        let reserve =
            if per_lease < capacity { (capacity / RESERVE_DIVISOR).min(own / 2) } else { 0 };
        Arc::new(MemoryBudget { capacity, per_lease, reserve, used: 0.into(), pool, own })
    }

    /// An empty lease.
    pub fn lease(self: &Arc<MemoryBudget>) -> Lease {
        Lease { budget: Arc::clone(self), bytes: 0 }
    }

    /// The most that all leases can ever hold together.
    pub fn capacity(&self) -> usize {
        self.capacity
    }

    /// The bytes that all leases hold together.
    pub fn used(&self) -> usize {
        self.used.load(Relaxed)
    }

    /// The bytes that could be leased now.
    pub fn available(&self) -> usize {
        let (used, borrowable) =
            (self.used(), self.pool.as_ref().map_or(0, |pool| pool.available()));
        self.capacity
            .saturating_sub(used)
            .min(self.own.saturating_sub(used).saturating_add(borrowable))
    }

    /// The most that one more lease should take: half of what is left, within the limit for each.
    pub fn fair_share(&self) -> usize {
        (self.available().saturating_sub(self.reserve) / 2).min(self.per_lease)
    }

    /// Whether more than a quarter of what it could have is leased.
    pub fn is_tight(&self) -> bool {
        self.used() > self.available() / (TIGHT_DIVISOR - 1)
    }

    /// Counts more bytes as used, and returns whether they fit. If not, they are to be given back.
    fn take(&self, bytes: usize) -> bool {
        let before = self.used.fetch_add(bytes, Relaxed);
        let after = before.wrapping_add(bytes);
        let borrowed = bytes.min(after.saturating_sub(self.own));
        let pool = self.pool.as_ref().filter(|_| borrowed > 0);
        pool.is_none_or(|pool| pool.take(borrowed)) && after <= self.capacity
    }

    fn give_back(&self, bytes: usize) {
        let borrowed = bytes.min(self.used.fetch_sub(bytes, Relaxed).saturating_sub(self.own));
        if let Some(pool) = self.pool.as_ref().filter(|_| borrowed > 0) {
            pool.give_back(borrowed);
        }
    }
}

/// One holder's part of a [`MemoryBudget`]. Grow it before allocating; dropping it gives the bytes back.
#[derive(Debug)]
pub struct Lease {
    budget: Arc<MemoryBudget>,
    bytes: usize,
}

impl Lease {
    /// A lease that shares its allowance with no other.
    pub fn alone(bytes: usize) -> Lease {
        MemoryBudget::new(bytes, bytes).lease()
    }

    /// The bytes held.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// Holds exactly `bytes` from now on, or fails and changes nothing. Shrinking never fails.
    pub fn resize(&mut self, bytes: usize) -> Result<(), OutOfMemory> {
        let budget = &*self.budget;
        if bytes < self.bytes {
            budget.give_back(self.bytes - bytes);
        } else if bytes > self.bytes {
            let (more, kept) =
                (bytes - self.bytes, if bytes > SMALL_LEASE { budget.reserve } else { 0 });
            if bytes > budget.per_lease || more.saturating_add(kept) > budget.available() {
                return Err(OutOfMemory);
            }
            // Another thread may have taken the same bytes meanwhile.
            if !budget.take(more) {
                budget.give_back(more);
                return Err(OutOfMemory);
            }
        }
        self.bytes = bytes;
        Ok(())
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.budget.give_back(self.bytes);
    }
}
