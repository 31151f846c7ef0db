//! How a stored session is labelled under the ceiling in force.

use std::path::Path;

use ambit_shared::api::{SessionRow, Status};
use ambit_shared::preset::ToolPreset;

use crate::policy::Ceiling;
use crate::store::Record;

pub fn preset(record: &Record, ceiling: &Ceiling) -> Option<ToolPreset> {
    let active: Vec<_> = record.active.iter().filter(|tool| ceiling.allows(Path::new(&record.cwd), tool)).collect();
    if record.full && active.len() == record.active.len() {
        Some(ToolPreset::Full)
    } else {
        ToolPreset::matching(&active)
    }
}

pub fn row(record: &Record, status: Status, ceiling: &Ceiling) -> SessionRow {
    SessionRow {
        session_id: record.id.clone(),
        title: record.title.clone(),
        cwd: record.cwd.clone(),
        status,
        preset: preset(record, ceiling),
        updated_at: record.updated_at,
        pinned: record.pinned,
        unread: record.unread,
        hit: None,
    }
}
