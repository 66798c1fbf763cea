//! Goals that stand among the boards.

use super::*;

/// `text` with a grid for each `A` and `B` on a line of its own, and a line of tiles for each other.
fn spelled(text: &str) -> String {
    let line = |line: &str| match line {
        "A" => A.replace('/', "\n"),
        "B" => B.replace('/', "\n"),
        _ => line.replace("<A>", &A.replace('/', " ")).replace("<B>", &B.replace('/', " ")),
    };
    text.lines().map(line).collect::<Vec<_>>().join("\n")
}

fn records(text: &str, options: &ReadOptions) -> Vec<String> {
    let items = read(spelled(text).as_bytes(), options).unwrap().into_iter();
    let unnamed = |item: String| item.rsplit('=').next().unwrap().to_owned();
    items.filter(|item| !item.starts_with('~')).map(unnamed).collect()
}

#[test]
fn under_a_heading_the_touching_rows_are_one_grid_only_if_they_have_one_blank() {
    let read = |text| records(text, &ReadOptions::default());
    let repeating = read("start:\n1 2 0\n3 4 5\n1 2 3\ngoal:\n2 1 0\n3 4 5\n1 2 3");
    assert_eq!(repeating.len(), 1, "{repeating:?}");
    let mistyped = read("start:\n1 2 3\n4 5 6\n7 0 7\nA\nB");
    assert!(mistyped[0].starts_with('!') && mistyped[1..] == [A, B], "{mistyped:?}");
}

#[test]
fn a_board_that_is_introduced_as_the_goal_is_the_goal() {
    for text in [
        "Initial: <A>\nFinal: <B>",
        "start = [<A>]\ngoal_state = [<B>]",
        "**Start:** <A>\n**Goal:** <B>",
        "Start\t130425786\nGoal\t870654321",
        "Start\nA\nGoal that was asked for\nB",
        "start <A>\ntarget <B>",
        "<A> # start\n<B> # goal",
        "<A> start\n<B> end",
        "# start\nA\n\n# goal\nB",
        "Initial state\nA\n\nFinal state\nB",
        "Enter the start state:\n3\nA\nThe goal state is:\n3\nB",
        "Scrambled\nA\nSolved\nB",
        "Goal (0 = blank):\nB\n\nStart\nA",
        "Puzzle 1\nA\n--- GOAL ---\nB",
        "# goal: <B>\nA",
        "# goal <B>\nA",
        "2\nstart: <A>\ngoal: <B>",
        "<A>\ngoal: <B>",
        "<A>\n\ngoal: <B>",
        "A\n\nGoal:\nB",
        "3 3\nA\n\n# goal\nB",
        "A\n\nHere is the expected goal state:\nB",
        "Start:\nA\n\nGoal: blank at the top right\nB",
        "Estado inicial\nA\n\nEstado final\nB",
        "int start[9] = {<A>};\nint goal[9] = {<B>};",
        "# goal: <B> (0 is blank)\nA",
        "# goal: <B> where 0 is the blank\nA",
        "Goal: <B> (0 is blank)\nA",
        "Start: <A> (4 moves)\nGoal <B> where 0 is the blank",
        "<A>\nGoal: <B>, 0 is blank",
        "<A>\nGoal: <B>. 0 = blank",
        "<A>\nGoal: <B> (0: blank)",
        "<A>\nGoal: 870654321 - blank at the top",
        "<A>\ngoal = [[8, 7, 0], [6, 5, 4], [3, 2, 1]] (0 is the blank)",
        "# goal\n# blank on top\n870654321\n# start\n130425786",
        "# goal state for all boards: <B>\nA",
        "# 8-puzzle instances, goal: <B>\nA",
        "# Goal:\n# 8 7 0\n# 6 5 4\n# 3 2 1\n\nA",
        "# Goal:\n# 8 7 0\n# 6 5 4\n# 3 2 1\nid,tiles\n1,<A>",
        "Please enter the initial state:\nA\nPlease enter the goal state:\nB",
        "Now type in a start state:\nA\nNow type in a goal state:\nB",
        "Test 1: start\nA\nTest 1: goal\nB",
        "Initial state:\nA\nGoal state: (0 is blank)\nB",
        "Problem\nA\nTarget pattern\nB",
        "A\nGoal\n(0 is the blank)\nB",
        "Goal state for all puzzles:\nB\n\nA",
        "; start\nA\n; goal\nB",
        "A\nEnd\nB",
        "# goal\n# blank on top\nB\n# start\nA",
        "name,board\nInitial State,<A>\nGoal State,<B>",
        "name,board\nstart_state,<A>\ngoal_state,<B>",
        "name,board\nstart1,<A>\ngoal1,<B>",
        "name,board\ngoal,<B>\nstart,<A>",
        "{\"id\": \"goal\", \"tiles\": \"<B>\"}\n{\"id\": \"start\", \"tiles\": \"<A>\"}",
        "from: <A>\nto: <B>",
        "Start: <A>\nGoal [blank=0]: <B>",
        "Start: <A>\nGoal state after 2 moves: <B>",
        "Start: <A>\nGoal state, h=0: <B>",
        "Start: <A>\nSpiral goal: <B>",
        "# Goal state: 0 is the blank\nB\nA",
        "# Goal state\n# 0 is the blank\nB\n# Puzzle 1\nA",
        "Goal: 0 is blank\nB\nStart\nA",
        "# goal:\n# <B> (0 is blank)\n<A>",
        "# goal:\n# 8 7 0\n# 6 5 4 (0 is blank)\n# 3 2 1\n<A>",
        "# goal:\n# 8 7 x\n# 6 5 4\n# 3 2 1 (x is blank)\n<A>",
        "(a) Start: <A>\n(b) Goal: <B>",
        "(1) Initial state:\nA\n(2) Goal state:\nB",
        "Board (start): <A>\nBoard (goal): <B>",
        "State A (initial)\nA\nState B (final)\nB",
        "A\nState B (goal)\nB",
        "A\n(goal)\nB",
        "Puzzle 1 (goal: <B>)\nA",
        "Board 1: <A> (start)\nBoard 2: <B> (goal)",
        "state1 = [<A>] # start\nstate2 = [<B>] # goal",
        "name,tiles\nstart,<A>\ngoal,<B>",
        "id,tiles\n# start\n1,<A>\n# goal\n2,<B>",
        "Goal: <B>\nid,tiles\n1,<A>",
        "id,tiles\n# goal: <B>\n1,<A>",
        "{\"id\": \"initial\", \"tiles\": \"<A>\"}\n{\"id\": \"final\", \"tiles\": \"<B>\"}",
    ] {
        for arrival in [Arrival::Stored, Arrival::Piped] {
            let found = records(text, &options(|options| options.arrival = arrival));
            assert_eq!(found, [format!("{A}>{B}")], "{text}");
        }
    }
}

#[test]
fn a_goals_heading_may_say_more() {
    for heading in [
        "Goal: 0 is blank",
        "# Goal state: 0 is the blank",
        "Goal state: 3x3 grid",
        "Goal state, size=3",
        "Goal: 3 rows, 3 columns",
        "Final state after 2 moves:",
        "Goal, reached in 2 moves",
        "Goal state, no blank at the end",
        "Goal state, h=0",
        "Goal state {blank: 0}",
    ] {
        let (usual, pair) = (&ReadOptions::default(), &*format!("{A}>{B}"));
        assert_eq!(records(&format!("Start\nA\n{heading}\nB"), usual), [pair], "{heading}");
        // With no start above it, it is still not solved as a board.
        for text in [format!("{heading}\nB\nA"), format!("A\n{heading}\nB")] {
            let found = records(&text, usual);
            let is_right = |only: &String| only == pair || only.contains("may or may not be");
            assert!(matches!(&found[..], [only] if is_right(only)), "{text}: {found:?}");
        }
    }
}

#[test]
fn words_about_the_goal_introduce_nothing() {
    for heading in [
        "# The goal is 1, 2, 3",
        "# goal: blank last",
        "Final exam",
        "# Goal:\n#   tiles in order, blank last",
        "# goal: 1 2 3 4 5 6 7 8 (blank last)",
        "# goal: 1 2 3 4 5 6 ... 0",
        "# Puzzles close to the goal:",
        "Puzzles close to the goal:",
        "# Each must reach this goal:\n# 1 2 3\n# 4 5 6\n# 7 8 0",
        "# columns: id, start, goal",
        "# The goal is to put the tiles in order",
        "Depth 20 from goal:",
        "Target depth 20",
        "# goal: 1-8 then blank",
        "# Goal state: 1-8, 0 is blank",
        "# goal: under 20 moves",
        "# Goal: find the shortest path",
        "# end of the easy ones",
    ] {
        assert_eq!(records(&format!("{heading}\nA"), &ReadOptions::default()), [A], "{heading}");
    }
    for text in [
        "easy: <A>\nsolved: <B>",
        "solved: <A>\nscrambled: <B>",
        "# start with an easy one\nA\n# the final one\nB",
        "Start\nA\n# one move from the goal\nB",
        "Start\nA\nFinal exam\nB",
        "Start\nA\n# target depth: 26\nB",
        "Input:\nA\n# cannot reach the goal\nB",
        "# Test 1\n<A>\n# Final test\n<B>",
        "Puzzle 1\nA\nFinal puzzle\nB",
        "Board 2\nA\nFinal board\nB",
        "# Test 1\n<A>\n# end of test 1\n# Test 2\n<B>",
        "<A>\n<B> # 3 to goal",
        "<A> # target: 4\n<B>",
        "A\nEND\nB\nEND",
        "A\n# end\n\nB\n# end",
        "START\nA\nEND\nSTART\nB\nEND",
        "Puzzle 1 (easy)\nA\nPuzzle 2 (final)\nB",
        "Puzzle 1 (goal in 4)\nA\nPuzzle 2 (goal in 26)\nB",
        "Puzzle 1: <A> (scrambled)\nPuzzle 2: <B> (solved)",
        "Test 1\nA\nGoal reached in 4 moves\nTest 2\nB",
        "Start\nA\n# goal not reachable\nB",
        "Board 1: <A> (goal 123456780)\nBoard 2: <B> # goal 123456780",
        "<A> 276361933\n<B> 15300442",
        "label,tiles\ngoal,<A>\nhard,<B>",
    ] {
        assert_eq!(records(text, &ReadOptions::default()), [A, B], "{text}");
    }
}

#[test]
fn a_goal_serves_the_boards_that_are_plainly_its_own() {
    let (usual, to_b, to_a) = (&ReadOptions::default(), &*format!("{A}>{B}"), &*format!("{B}>{A}"));
    assert_eq!(records("goal: <B>\n<A>\n<A>\ngoal: <A>\n<B>", usual), [to_b, to_b, to_a]);
    assert_eq!(records("A\n\nA\n\nGoal\nB", usual), [to_b, to_b]);
    let lacking = records("<A>\ngoal: <B>\n<A>\n<B>\ngoal: <A>\n<A>", usual);
    assert_eq!(
        lacking,
        [to_b, "!3 no goal follows this board", to_a, "!6 no goal follows this board"]
    );
    assert_eq!(records("goal: <B>", usual), ["!1 no board goes with this goal"]);
    assert!(records("<A>\ngoal: 8 7 0 6 5 4 3 2 9", usual)[0].starts_with("!1 in the goal"));
    assert!(records("A\ngoal\nB\ngoal", usual)[1].starts_with("!8 no board follows"));
    assert_eq!(records("4 1 2/5 0 3\ngoal: 1 2 3 4 0 5", usual), [format!("{WIDE}>1 2 3/4 0 5")]);
    let piped = &options(|options| options.arrival = Arrival::Piped);
    assert_eq!(records("A\n\nA\n\nGoal\nB", piped), [to_b, to_b]);
    let late = records("130425786\nGoal\nB", piped);
    assert!(late[1].starts_with("!3 this goal comes too late"), "{late:?}");
}

#[test]
fn a_goal_that_is_drawn_in_comments_takes_no_board() {
    let text = "# Goal state:\n# 1 2 3\n# 4 5 6\n# 7 8 0\n\n<A>\n<B>";
    let expected = [A, B].map(|board| format!("{board}>1 2 3/4 5 6/7 8 0"));
    for format in [None, Some(InputFormat::Lines)] {
        assert_eq!(records(text, &options(|options| options.format = format)), expected);
    }
}

#[test]
fn a_goal_that_is_mistyped_or_not_plain_is_refused() {
    for (text, cause) in [
        ("# goal: 8 7 0 6 5 4 3 2 9\nA", "in the goal"),
        ("<A>\nGoal: 8 7 6 5 4 3 2 1 (0 is blank)", "in the goal"),
        ("<A>\nGoal: 8 7 6 5 4 3 2 1, 0 is the blank", "in the goal"),
        ("<A>\nGoal: <B> (8 is blank)", "may be the blank's number"),
        ("A\nTarget picture\nB", "may or may not be the goal"),
        ("A\nGoal\nzero is the blank\nB", "may or may not be the goal"),
        ("# yesterday's goal was: <B>\nA", "may or may not be the goal"),
        ("# Each must reach this goal:\n# 8 7 0\n# 6 5 4\n# 3 2 1\nA", "may or may not be"),
        ("# Goal:\n# in reverse\n# 8 7 0\n# 6 5 4\n# 3 2 1\nA", "may or may not be"),
        ("# goal:\n# 8 7 0\n# 6 o 4\n# 3 2 1\nA", "in the goal"),
        ("# Goal state\n# for all\nB\nA", "may or may not be"),
        ("# goal: 0 1 2 ... 8\nA", "may or may not be"),
        ("<A>\nGoal state after 2 moves: <B>", "may or may not be"),
        ("# goal: snail, clockwise\nA", "not the usual one"),
        ("Start: 130425786 to 870654321", "not the usual one"),
        ("1: <A> reach 870654321", "not the usual one"),
        ("Start: <A> goal snail", "not the usual one"),
        ("Start: <A> (goal blank-first)", "not the usual one"),
        ("a: <A> (snail goal)", "not the usual one"),
        ("<A> 870654321", "10 tiles"),
        ("Start: 1 2 3 4 5 6 7 0 8 ten 11 12", "is not a tile"),
        ("<A> # goal: <B>", "two boards"),
        ("Start: <A> (goal: snail)", "two boards"),
        ("Start: <A> should become <B> in as few moves as you can find", "is not a tile"),
        ("Start: 1 3 0/4 2 5/seven eight six", "is not a tile"),
    ] {
        let found = records(text, &ReadOptions::default());
        assert!(matches!(&found[..], [only] if only.contains(cause)), "{text}: {found:?}");
    }
    let given = options(|options| options.goal_is_given = true);
    assert_eq!(records("A\nTarget picture\nB", &given), [A, B]);
}

#[test]
fn bare_pairs_are_pairs_only_when_asked() {
    let (pairs, to_b) = (&options(|options| options.pairs = true), &*format!("{A}>{B}"));
    check_with(pairs, &spelled("2\nA\n\nB\n\nA\nB"), &[to_b, to_b]);
    check_with(pairs, &spelled("<A>\nN/A\n<A>\n<B>\n<A>"), &["!1 in the goal", to_b, "!5 no goal"]);
    let notes = |text| {
        let items = read_all(spelled(text).as_bytes(), &ReadOptions::default()).unwrap();
        items.iter().filter(|item| item.contains("exactly two boards")).count()
    };
    assert_eq!(["A\nB", "A", "A\nB\nA", "A\nGoal\nB", "A\n1 2/3 0"].map(notes), [1, 0, 0, 0, 0]);
}
