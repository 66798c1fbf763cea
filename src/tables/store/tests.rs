//! The store never yields a wrong table, keeps to its budget, and leaves other files alone.

use std::{path::Path, sync::LazyLock, thread};

use tempfile::TempDir;

use super::*;
use crate::tables::TableBuild;

/// Three tables of one size.
static TABLES: LazyLock<Vec<Table>> = LazyLock::new(|| {
    let mut ids: Vec<_> =
        Layout::all("6x3".parse().unwrap()).flat_map(TableId::of_layout).collect();
    ids.retain(|id| matches!(id, TableId::Pattern(pattern) if pattern.tiles() == 5));
    ids.sort();
    ids.dedup();
    ids[..3].iter().map(|&id| TableBuild::new(id, &[]).finish()).collect()
});

fn empty_store(budget: u64) -> (TempDir, Store) {
    let dir = TempDir::new().unwrap();
    let store = Store::new(dir.path().into(), budget);
    (dir, store)
}

fn save(store: &Store, at: usize) -> io::Result<()> {
    store.save(&TABLES[at], &[TABLES[at].id()])
}

fn backdate(path: &Path, hours: u64) {
    let time = SystemTime::now() - Duration::from_secs(3600 * hours);
    File::open(path).unwrap().set_modified(time).unwrap();
}

fn ids(store: &Store) -> Vec<TableId> {
    store.list().iter().map(|table| table.id).collect()
}

#[test]
fn a_saved_table_comes_back_the_same() {
    let dir = TempDir::new().unwrap();
    let store = Store::new(dir.path().join("not/there/yet"), u64::MAX);
    let id = TABLES[0].id();
    assert!(!store.holds(id) && store.list().is_empty());
    assert!(matches!(store.load(id, &[]), Err(StoreError::Missing)));

    save(&store, 0).unwrap();
    assert_eq!((ids(&store), store.list()[0].bytes), (vec![id], file_bytes(id)));
    store.check(id).unwrap();
    assert!(store.load(id, &[]).unwrap().words() == TABLES[0].words());
}

#[test]
fn a_spoiled_file_is_refused_with_its_cause_and_can_be_replaced() {
    let (_dir, store) = empty_store(u64::MAX);
    let id = TABLES[0].id();
    save(&store, 0).unwrap();
    save(&store, 1).unwrap();
    let [path, other] = [0, 1].map(|at| store.list()[at].path.clone());
    let sound = fs::read(&path).unwrap();
    let end = sound.len();
    let load = |bytes: &[u8]| {
        fs::write(&path, bytes).unwrap();
        let error = store.load(id, &[]).map(drop).unwrap_err();
        assert_eq!(store.check(id).unwrap_err().to_string(), error.to_string());
        error
    };
    let flipped = |at: usize| {
        let mut bytes = sound.clone();
        bytes[at] ^= 1;
        load(&bytes)
    };

    for length in [0, 10, end / 2, end - 1] {
        assert!(matches!(load(&sound[..length]), StoreError::Truncated));
    }
    for at in [0, 1000, end / 2, end - 17, end - 1] {
        assert!(matches!(flipped(at), StoreError::Damaged), "byte {at}");
    }
    assert!(matches!(load(&[&sound, &b"x"[..]].concat()), StoreError::Damaged));
    assert!(matches!(flipped(MAGIC.len()), StoreError::Stale));
    assert!(matches!(load(&fs::read(other).unwrap()), StoreError::Stale));

    save(&store, 0).unwrap();
    assert!(store.load(id, &[]).is_ok());
}

#[test]
fn the_least_recently_used_file_makes_way() {
    let [a, b, c] = [0, 1, 2].map(|at| TABLES[at].id());
    let (_dir, store) = empty_store(file_bytes(a) * 5 / 2);
    save(&store, 0).unwrap();
    save(&store, 1).unwrap();
    backdate(&store.list()[0].path, 2);
    backdate(&store.list()[1].path, 1);
    save(&store, 1).unwrap();
    assert_eq!(ids(&store), [a, b], "replacing a file takes no room");

    backdate(&store.list()[1].path, 1);
    store.load(a, &[]).unwrap();
    save(&store, 2).unwrap();
    assert_eq!(ids(&store), [a, c]);

    backdate(&store.list()[0].path, 1);
    store.save(&TABLES[1], &[a, b]).unwrap();
    assert_eq!(ids(&store), [a, b], "a layout's own tables are spared");
}

#[test]
fn tables_beyond_the_whole_budget_are_refused_and_evict_nothing() {
    let (dir, roomy) = empty_store(u64::MAX);
    save(&roomy, 0).unwrap();
    let error = save(&Store::new(dir.path().into(), 1000), 1);
    assert_eq!(error.unwrap_err().kind(), ErrorKind::QuotaExceeded);
    assert_eq!(ids(&roomy), [TABLES[0].id()]);
}

#[test]
fn only_stale_files_of_the_stores_own_are_cleared() {
    let (dir, store) = empty_store(u64::MAX);
    let file = |name: &str, hours| {
        let path = dir.path().join(name);
        fs::write(&path, "text").unwrap();
        backdate(&path, hours);
        path
    };
    let stale = [file(".slidesolve-old.partial", 1), file("4x4-blank1.patterns", 0)];
    let in_use = file(".slidesolve-new.partial", 0);
    let foreign = ["notes.partial", "6x2-mine.patterns", "6x2-a.table"].map(|name| file(name, 9));
    save(&store, 0).unwrap();
    store.remove_stale();
    assert_eq!(ids(&store), [TABLES[0].id()]);
    assert!(!stale.iter().any(|path| path.exists()));
    assert!(in_use.exists() && foreign.iter().all(|path| path.exists()));
}

#[test]
fn a_read_only_file_loads_and_a_folder_that_cannot_be_made_is_an_error() {
    let (_dir, store) = empty_store(u64::MAX);
    let id = TABLES[0].id();
    save(&store, 0).unwrap();
    let file = store.list().remove(0).path;
    let mut permissions = file.metadata().unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(&file, permissions).unwrap();
    assert!(store.load(id, &[]).is_ok());

    // Permissions do not stop every user from writing, but a file in the way does.
    let blocked = Store::new(file.join("cache"), u64::MAX);
    assert!(save(&blocked, 0).is_err());
    assert!(matches!(blocked.load(id, &[]), Err(StoreError::Missing)));
}

#[test]
fn a_reader_never_sees_half_of_a_writers_file() {
    let (dir, store) = empty_store(u64::MAX);
    save(&store, 0).unwrap();
    thread::scope(|scope| {
        let write = || (0..5).for_each(|_| save(&store, 0).unwrap());
        let writers = [scope.spawn(write), scope.spawn(write)];
        while !writers.iter().all(|writer| writer.is_finished()) {
            store.load(TABLES[0].id(), &[]).unwrap();
        }
    });
    assert_eq!(fs::read_dir(dir.path()).unwrap().count(), 1);
}
