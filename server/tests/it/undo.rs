//! A turn's changes, and putting them back.

use ambit_shared::event::{Event, Undone};
use tokio_util::sync::CancellationToken;

use crate::support::*;

fn edit(path: &str, old: &str, new: &str) -> (&'static str, Value) {
    ("editFile", json!({ "path": path, "oldText": old, "newText": new }))
}

/// F10
#[tokio::test]
async fn undo_restores_the_turn_and_names_what_the_user_has_changed_since() {
    let mut ambit = Ambit::start().await;
    for path in ["a", "b", ".git/HEAD"] {
        ambit.write(path, "old\n");
    }
    let session = ambit.session(DEFAULT).await;
    let create = ("writeFile", json!({ "path": "new/d", "content": "made\n" }));
    ambit.model.script([calls([edit("a", "old", "mid"), edit("./a", "mid", "new"), edit("b", "old", "new"), create])]);
    session.turn("change them").await;
    session.turn("just talk").await;
    let files =
        session.pick(|event| if let Event::Changes { files, .. } = event { Some(files) } else { None }).await.concat();
    assert_eq!(
        files.iter().map(|file| (&*file.path, file.created)).collect::<Vec<_>>(),
        [("a", false), ("b", false), ("new/d", true)]
    );
    assert!(files[0].diff.contains("-old\n+new"), "the diff is the turn's, not the last edit's");

    ambit.write("b", "the user's\n");
    ambit.write("c", "the user's\n");
    let id = session.id;
    ambit.restart().await;
    let session = ambit.resume(&id);
    let undone: Undone = session.post("/undo", json!({})).await.ok();
    assert_eq!((undone.restored, undone.conflicts), (vec!["a".into(), "new/d".into()], vec!["b".into()]));
    assert_eq!(
        ["a", "b", "c", ".git/HEAD"].map(|path| ambit.read(path)),
        ["old\n", "the user's\n", "the user's\n", "old\n"]
    );
    assert!(!ambit.has("new/d"));
    session.turn("what happened?").await;
    assert!(ambit.model.last_request().mentions("undid your changes"));
}

#[tokio::test]
async fn undo_takes_one_file_and_goes_back_turn_by_turn() {
    let ambit = Ambit::start().await;
    ambit.write("a", "1");
    ambit.write("b", "1");
    let session = ambit.session(DEFAULT).await;
    for (old, new) in [("1", "2"), ("2", "3")] {
        ambit.model.script([calls([edit("a", old, new), edit("b", old, new)])]);
        session.turn("next").await;
    }
    for (request, contents) in [(json!({ "path": "b" }), ["3", "2"]), (json!({}), ["2", "2"]), (json!({}), ["1", "1"])]
    {
        session.post("/undo", request).await.succeeds();
        assert_eq!([ambit.read("a"), ambit.read("b")], contents);
    }
    session.post("/undo", json!({})).await.fails(409, "nothing");
}

#[tokio::test]
async fn an_edit_by_the_user_between_two_of_the_agents_is_never_overwritten() {
    let ambit = Ambit::start().await;
    ambit.write("a", "one two three");
    let (session, gate) = (ambit.session(DEFAULT).await, CancellationToken::new());
    ambit.model.script([calls([edit("a", "one", "1")]), calls([edit("a", "three", "3")]).after(&gate)]);
    session.prompt("go").await;
    ambit.model.asked(2).await;
    session.post("/undo", json!({})).await.fails(409, "running");
    ambit.write("a", "1 MINE three");
    gate.cancel();
    session.idle().await;
    assert_eq!(session.post("/undo", json!({})).await.ok::<Undone>().conflicts, ["a"]);
    assert_eq!(ambit.read("a"), "1 MINE 3");
}
