//! The folder in which tables are kept between runs, a file a table.
//!
//! It is only a cache. A file is used only if its header and checksum are right, and it appears
//! under its name only when it is whole, so any number of processes may share the folder.

#[cfg(test)]
mod tests;

use std::{
    fs::{self, File},
    io::{self, ErrorKind, Read, Write},
    path::PathBuf,
    time::{Duration, SystemTime},
};

use xxhash_rust::xxh3::{Xxh3, xxh3_128};

use super::{Table, TableId, TableSet, cliques::CliquePattern};
use crate::{
    puzzle::{Layout, Shape},
    sys,
};

const MAGIC: &[u8; 16] = b"slidesolve table";

/// Raise it whenever the meaning or the order of the stored bits changes.
const VERSION: u32 = 4;

const TEMPORARY_PREFIX: &str = ".slidesolve-";
const TEMPORARY_SUFFIX: &str = ".partial";

/// A temporary file that nobody has written to for this long has lost its writer.
const ABANDONED_AFTER: Duration = Duration::from_secs(600);

/// Read in pieces of this size, each is still in the processor's cache when it is hashed.
const PIECE_BYTES: usize = 256 << 10;

/// Why a stored table could not be loaded. The remedy is always to build it.
#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error("the table is not stored")]
    Missing,
    #[error("the file holds another table, or one of another version")]
    Stale,
    #[error("the file is truncated")]
    Truncated,
    #[error("the file is damaged")]
    Damaged,
    #[error("the file cannot be read: {0}")]
    Io(io::Error),
}

impl From<io::Error> for StoreError {
    fn from(error: io::Error) -> StoreError {
        match error.kind() {
            ErrorKind::NotFound | ErrorKind::NotADirectory => StoreError::Missing,
            ErrorKind::UnexpectedEof => StoreError::Truncated,
            _ => StoreError::Io(error),
        }
    }
}

/// A table's file, which may or may not be sound.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StoredTable {
    /// The table that the file is named for.
    pub id: TableId,
    pub bytes: u64,
    pub path: PathBuf,
}

/// A folder of tables. Every call blocks on the disk.
#[derive(Clone, Debug)]
pub struct Store {
    dir: PathBuf,
    disk_budget: u64,
}

impl Store {
    /// A store that keeps at most `disk_budget` bytes in `dir`, which is created when first needed.
    pub fn new(dir: PathBuf, disk_budget: u64) -> Store {
        Store { dir, disk_budget }
    }

    /// Whether there is a file for a table. Only reading it shows whether it is sound.
    pub fn holds(&self, id: TableId) -> bool {
        self.path(id).is_file()
    }

    /// Reads and checks a table. It shares the index of one of `others` if it can.
    pub fn load(&self, id: TableId, others: &[Table]) -> Result<Table, StoreError> {
        let mut file = self.open(id)?;
        let mut checksum = Xxh3::new();
        let table = Table::from_words(id, others, |words| {
            let mut pieces = bytemuck::cast_slice_mut(words).chunks_mut(PIECE_BYTES);
            pieces.try_for_each(|piece| file.read_exact(piece).map(|()| checksum.update(piece)))
        });
        let table = table.ok_or(StoreError::Missing)??;
        check_end(&mut file, &checksum)?;
        // The time orders files for eviction, which a read-only folder has no use for.
        let _ = file.set_modified(SystemTime::now());
        Ok(table)
    }

    /// Checks a table's file as [`Store::load`] does, but takes no memory for the table.
    pub fn check(&self, id: TableId) -> Result<(), StoreError> {
        let mut file = self.open(id)?;
        let (mut checksum, mut buffer) = (Xxh3::new(), vec![0; PIECE_BYTES]);
        for start in (0..id.bytes()).step_by(PIECE_BYTES) {
            let piece = &mut buffer[..PIECE_BYTES.min(id.bytes() - start)];
            file.read_exact(piece)?;
            checksum.update(piece);
        }
        check_end(&mut file, &checksum)
    }

    /// Opens a table's file, and reads past its header.
    fn open(&self, id: TableId) -> Result<File, StoreError> {
        if !self.holds(id) {
            return Err(StoreError::Missing);
        }
        let mut file = File::open(self.path(id))?;
        let expected = header(id);
        let mut found = vec![0; expected.len()];
        file.read_exact(&mut found)?;
        match found {
            _ if found == expected => Ok(file),
            _ if found.starts_with(MAGIC) => Err(StoreError::Stale),
            _ => Err(StoreError::Damaged),
        }
    }

    /// Stores a table, which is one of the `set` that a layout needs. If the disk budget calls for it,
    /// the least recently used files outside that set are deleted.
    pub fn save(&self, table: &Table, set: &[TableId]) -> io::Result<()> {
        let Some(words) = table.words() else { return Ok(()) };
        let too_large = |bytes: u64, limit: &str, most: u64| {
            let cause = format!("the tables take {bytes} bytes, and the {limit} is {most}");
            Err(io::Error::new(ErrorKind::QuotaExceeded, cause))
        };
        let set_bytes = set.iter().copied().map(file_bytes).sum();
        let Some(room) = self.disk_budget.checked_sub(set_bytes) else {
            return too_large(set_bytes, "disk budget", self.disk_budget);
        };
        // Writing past this limit would end the process with a signal.
        if let Some(most) = sys::file_size_limit().filter(|&most| most < file_bytes(table.id())) {
            return too_large(file_bytes(table.id()), "limit on a file's size", most);
        }
        fs::create_dir_all(&self.dir)?;
        self.evict(room, set)?;

        // Opened like any file, it gets the usual permissions, and other users can share the folder.
        let mut file = tempfile::Builder::new()
            .prefix(TEMPORARY_PREFIX)
            .suffix(TEMPORARY_SUFFIX)
            .make_in(&self.dir, |path| File::create_new(path))?;
        let contents = bytemuck::cast_slice(words);
        file.write_all(&header(table.id()))?;
        file.write_all(contents)?;
        // No sync is needed: what a crash leaves unwritten fails the checksum.
        file.write_all(&xxh3_128(contents).to_le_bytes())?;
        file.persist(self.path(table.id()))?;
        // Another process may have saved meanwhile.
        self.evict(room, set)
    }

    /// The files of tables in the folder, in the order of their ids.
    pub fn list(&self) -> Vec<StoredTable> {
        let table = |(name, path): (String, PathBuf)| {
            let sets =
                layouts_named(&name).take(1).flat_map(|layout| TableSet::all(layout.shape()));
            let id = sets.flat_map(TableSet::ids).find(|&id| file_name(id) == name)?;
            let metadata = fs::metadata(&path).ok().filter(fs::Metadata::is_file)?;
            Some(StoredTable { id, bytes: metadata.len(), path })
        };
        let mut tables: Vec<_> = self.files().filter_map(table).collect();
        tables.sort_by_key(|table| (table.id.shape(), table.id));
        tables
    }

    /// Deletes the files that will never be read: abandoned temporary files, and those of format 3,
    /// which held all of a layout's tables.
    pub fn remove_stale(&self) {
        for (name, path) in self.files() {
            let idle = || path.metadata().ok()?.modified().ok()?.elapsed().ok();
            let is_abandoned = name.starts_with(TEMPORARY_PREFIX)
                && name.ends_with(TEMPORARY_SUFFIX)
                && idle().is_some_and(|idle| idle > ABANDONED_AFTER);
            let has_old_name = |layout: Layout| {
                name == format!("{}-blank{}.patterns", layout.shape(), layout.blank())
            };
            if is_abandoned || layouts_named(&name).any(has_old_name) {
                // It may be gone already, or another user's. Either way nothing is lost.
                let _ = fs::remove_file(path);
            }
        }
    }

    fn files(&self) -> impl Iterator<Item = (String, PathBuf)> {
        let entries = fs::read_dir(&self.dir).into_iter().flatten().flatten();
        entries.filter_map(|entry| Some((entry.file_name().into_string().ok()?, entry.path())))
    }

    fn path(&self, id: TableId) -> PathBuf {
        self.dir.join(file_name(id))
    }

    /// Removes the least recently used files, until those that are not `kept` fit in `room`.
    fn evict(&self, room: u64, kept: &[TableId]) -> io::Result<()> {
        let mut others = self.list();
        others.retain(|table| !kept.contains(&table.id));
        others.sort_by_cached_key(|table| table.path.metadata().and_then(|m| m.modified()).ok());
        let mut total: u64 = others.iter().map(|table| table.bytes).sum();
        for table in others {
            if total <= room {
                break;
            }
            match fs::remove_file(&table.path) {
                Err(error) if error.kind() != ErrorKind::NotFound => return Err(error),
                _ => total -= table.bytes,
            }
        }
        Ok(())
    }
}

/// Checks that the rest of a file is the checksum of what came before, and nothing more.
fn check_end(file: &mut File, checksum: &Xxh3) -> Result<(), StoreError> {
    let mut stored = [0; size_of::<u128>()];
    file.read_exact(&mut stored)?;
    if stored != checksum.digest128().to_le_bytes() || file.read(&mut [0])? > 0 {
        return Err(StoreError::Damaged);
    }
    Ok(())
}

/// What tells a table from the others of its kind.
enum Key {
    /// The homes of its tiles as a bit set, and the cell of its goal's blank.
    Tiles {
        homes: u32,
        blank: u8,
    },
    Colours(CliquePattern),
}

fn key(id: TableId) -> Key {
    match id {
        TableId::Distances(layout) | TableId::OneBit(layout) => {
            let blank = layout.blank();
            Key::Tiles { homes: ((1 << layout.shape().cells()) - 1) ^ 1 << blank, blank }
        }
        TableId::Pattern(pattern) => Key::Tiles { homes: pattern.homes, blank: pattern.blank },
        TableId::Cliques(pattern) => Key::Colours(pattern),
    }
}

/// The version is in this machine's byte order, like the tables, so another order reads as stale.
fn header(id: TableId) -> Vec<u8> {
    let (shape, blank, tiles) = match key(id) {
        Key::Tiles { homes, blank } => (id.shape(), blank, homes.to_le_bytes().to_vec()),
        Key::Colours(pattern) => {
            (pattern.shape, pattern.row, pattern.colours.to_le_bytes().to_vec())
        }
    };
    let goal = [shape.width() as u8, shape.height() as u8, blank];
    [MAGIC, &VERSION.to_ne_bytes()[..], &goal, &tiles].concat()
}

fn file_bytes(id: TableId) -> u64 {
    (header(id).len() + id.bytes() + size_of::<u128>()) as u64
}

fn file_name(id: TableId) -> String {
    match key(id) {
        Key::Tiles { homes, blank } => format!("{}-tiles{homes:x}-blank{blank}.table", id.shape()),
        Key::Colours(CliquePattern { shape, row, colours }) => {
            format!("{shape}-colours{colours:x}-row{row}.table")
        }
    }
}

/// The layouts of the shape that a file's name starts with.
fn layouts_named(name: &str) -> impl Iterator<Item = Layout> {
    let shape = name.split_once('-').and_then(|(shape, _)| shape.parse::<Shape>().ok());
    shape.into_iter().flat_map(Layout::all)
}
