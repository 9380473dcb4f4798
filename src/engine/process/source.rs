//! The `Source` block: when objects come, and what they start with.

use super::{ObjectRow, Trip};
use crate::engine::event::EventKind;
use crate::engine::time::{NEVER, Ticks, end_of, later, steps, ticks};
use crate::engine::{Fallible, Sim};
use crate::formula::{Value, near};
use crate::model::{Action, BlockId, FirstFields, Formula, ObjectId, Rows, ScheduleId, SourceSpec, Timing};
use crate::script::random_uuid;

/// A source's own clock, which stays exact when `whole_steps` rounds its arrivals up.
#[derive(Default)]
pub(super) struct Clock {
    /// The exact instant of the next arrival.
    next: Ticks,
    /// The last instant at which an object may come.
    last: Ticks,
    /// How many more objects may come.
    left: u64,
    /// When the source started, or when its rate was last reckoned from.
    anchor: Ticks,
    rate: f64,
    /// What the integral of the rate from `anchor` must reach for the next arrival; or the next place in `at`.
    owed: f64,
    is_scheduled: bool,
    /// How many of its table's rows are used up.
    rows_taken: usize,
}

/// An arrival whose objects are being made, one by one.
#[derive(Clone, Copy)]
pub(super) struct Emission {
    source: BlockId,
    left: u64,
    /// Whether the source's next arrival is to be scheduled afterwards.
    is_timed: bool,
}

impl<'w> Sim<'w> {
    #[inline(always)]
    fn source_spec(&self, block: BlockId) -> Option<&'w SourceSpec> {
        if let Action::Source(spec) = &self.specs.blocks[block].action {
            Some(spec)
        } else {
            None
        }
    }

    /// Lets a source make no more objects. Other blocks are left alone.
    pub(in crate::engine) fn stop_source(&mut self, block: BlockId) {
        self.blocks[block].clock.left = 0;
    }

    pub(in crate::engine) fn start_source(&mut self, block: BlockId) -> Fallible {
        let Some(spec) = self.source_spec(block) else {
            return Ok(());
        };
        let now = self.run.now;
        let until = spec
            .until
            .as_ref()
            .map_or(Ok(NEVER), |until| self.duration(until, ObjectId::NONE))?;
        let left = near::floor(self.global_or(spec.limit.as_ref(), f64::INFINITY)?) as u64;
        let left = spec.rows().map_or(left, |rows| left.min(rows.count as u64));
        let last = later(now, until).min(end_of(self.model.settings.steps));
        self.blocks[block].clock = Clock {
            next: now,
            last,
            left,
            anchor: now,
            ..Clock::default()
        };
        match &spec.timing {
            Timing::Gaps { gap, .. }
                if gap.constant() == Some(0.0)
                    && left > self.model.settings.max_objects
                    && spec.activators.is_empty()
                    && spec.batch.is_none()
                    && until == NEVER =>
            {
                return Err(self.too_many(block, "created at one instant by a `frequency` of 0"));
            }
            Timing::Gaps { first: Some(first), .. } => {
                let first = self.duration(first, ObjectId::NONE)?;
                self.expect_arrival(block, later(now, first));
                return Ok(());
            }
            Timing::Rate { rate, .. } => self.blocks[block].clock.rate = self.rate_of(rate)?,
            _ => {}
        }
        self.schedule_arrival(block, spec)
    }

    fn rate_of(&mut self, formula: &Formula) -> Fallible<f64> {
        match self.global(formula)? {
            rate if rate < -1e-12 => Err(self.refuse(formula.site, rate, "at least 0")),
            rate => Ok(rate.max(0.0)),
        }
    }

    #[inline(always)]
    fn schedule_arrival(&mut self, block: BlockId, spec: &SourceSpec) -> Fallible {
        let next = match &spec.timing {
            _ if self.blocks[block].clock.left == 0 => return Ok(()),
            Timing::Gaps { gap, .. } => {
                let gap = self.duration(gap, ObjectId::NONE)?;
                later(self.blocks[block].clock.next, gap)
            }
            other => self.reborrow().next_arrival(block, other)?,
        };
        self.expect_arrival(block, next);
        Ok(())
    }

    fn next_arrival(&mut self, block: BlockId, timing: &Timing) -> Fallible<Ticks> {
        let clock = &mut self.blocks[block].clock;
        match timing {
            Timing::Rate { stream: None, .. } => clock.owed += 1.0,
            Timing::Rate {
                stream: Some(stream), ..
            } => {
                let draw = self.unit_exponential(*stream);
                let clock = &mut self.blocks[block].clock;
                // Under `whole_steps`, the rate may have been reckoned anew since the exact arrival.
                let overshoot = if clock.next > clock.anchor {
                    0.0
                } else {
                    clock.owed.min(0.0)
                };
                clock.owed = overshoot + draw;
                clock.anchor = clock.anchor.max(clock.next);
            }
            Timing::At(instants) if (clock.owed as usize) < instants.len() => {
                let (index, start, previous) = (clock.owed as usize, clock.anchor, clock.next);
                clock.owed += 1.0;
                let (time, site) = self.nth(instants, index)?;
                let next = later(start, self.ticks_of(time, site)?);
                return if next < previous {
                    Err(self.refuse(site, time, "no earlier than the one before"))
                } else {
                    Ok(next)
                };
            }
            _ => return Ok(NEVER),
        }
        Ok(self.blocks[block].clock.due_by_rate())
    }

    #[inline(always)]
    fn expect_arrival(&mut self, block: BlockId, next: Ticks) {
        let state = &mut self.blocks[block];
        state.clock.next = next;
        state.clock.is_scheduled = next <= state.clock.last;
        if state.clock.is_scheduled {
            let generation = state.generation;
            self.schedule(next.max(self.run.now), EventKind::Arrival, block.0, generation);
        }
    }

    /// Moves the next arrival to where the new rate puts it.
    pub(in crate::engine) fn update_rate(&mut self, block: BlockId) -> Fallible {
        let Some(Timing::Rate { rate, .. }) = self.source_spec(block).map(|spec| &spec.timing) else {
            return Ok(());
        };
        let (rate, now) = (self.rate_of(rate)?, self.run.now);
        let state = &mut self.blocks[block];
        let clock = &mut state.clock;
        if rate == clock.rate || clock.left == 0 {
            return Ok(());
        }
        // The reckoning starts again only when the source opens.
        if clock.anchor > now {
            clock.rate = rate;
            return Ok(());
        }
        // An arrival that is due, or under way, still comes.
        let is_due = clock.next <= now;
        clock.owed = if clock.next != now {
            clock.owed - clock.rate * steps(now - clock.anchor)
        } else if clock.anchor == now {
            // Under `whole_steps`, the integral may be past this arrival already.
            clock.owed.min(0.0)
        } else {
            0.0
        };
        clock.anchor = now;
        clock.rate = rate;
        if !is_due {
            let (next, was_scheduled) = (clock.due_by_rate(), clock.is_scheduled);
            state.generation = state.generation.wrapping_add(1);
            self.expect_arrival(block, next);
            if was_scheduled {
                self.note_overtaken();
            }
        }
        Ok(())
    }

    /// The source, if its arrival is just one object, for which there is a row.
    #[inline(always)]
    pub(in crate::engine) fn lone_arrival(&self, block: BlockId) -> Option<&'w SourceSpec> {
        let spec = self.source_spec(block)?;
        let is_lone = !spec.has_options
            || (spec.batch.is_none() && spec.activators.is_empty() && self.closed_schedule(spec).is_none());
        (is_lone && self.blocks[block].clock.left > 0 && self.has_rows_for(1)).then_some(spec)
    }

    /// The schedule that keeps a source closed at present.
    #[inline(always)]
    fn closed_schedule(&self, spec: &SourceSpec) -> Option<ScheduleId> {
        spec.open.filter(|id| self.run.process.schedules[*id].value == 0.0)
    }

    /// Moves an arrival to the schedule's next change, where it is tried again.
    fn put_off_arrival(&mut self, block: BlockId, spec: &SourceSpec, schedule: ScheduleId) {
        let change = self.next_change_of(schedule);
        let clock = &mut self.blocks[block].clock;
        let own_instant = clock.next;
        if let Timing::Rate { .. } = spec.timing {
            clock.anchor = change;
            clock.owed = 0.0;
        }
        self.expect_arrival(block, change);
        if let Timing::At(_) = spec.timing {
            // The list's next instant must follow this one, and not the opening.
            self.blocks[block].clock.next = own_instant;
        }
    }

    /// Schedules the next arrival once a lone object has moved, or leaves that for when the move is taken up again.
    #[inline(always)]
    pub(in crate::engine) fn end_arrival(&mut self, source: BlockId, spec: &SourceSpec, moved: Fallible) -> Fallible {
        if moved.is_err() {
            std::hint::cold_path();
            self.run.process.emission = Some(Emission {
                source,
                left: 0,
                is_timed: true,
            });
            return moved;
        }
        self.schedule_arrival(source, spec)
    }

    /// Emits a batch for a trigger.
    pub(in crate::engine) fn trigger_source(&mut self, block: BlockId) -> Fallible {
        if self.run.now <= self.blocks[block].clock.last {
            self.emit_batch(block, false)
        } else {
            Ok(())
        }
    }

    #[cold]
    pub(in crate::engine) fn emit_batch(&mut self, block: BlockId, is_timed: bool) -> Fallible {
        let Some(spec) = self.source_spec(block) else {
            return Ok(());
        };
        if let Some(schedule) = self.closed_schedule(spec).filter(|_| is_timed) {
            self.put_off_arrival(block, spec, schedule);
            return Ok(());
        }
        let left = self.batch_size(block, spec)?.min(self.blocks[block].clock.left);
        self.emit(Emission {
            source: block,
            left,
            is_timed,
        })
    }

    fn batch_size(&mut self, block: BlockId, spec: &SourceSpec) -> Fallible<u64> {
        let size = match &spec.batch {
            _ if !self.activators_hold(&spec.activators)? => {
                self.pass_over_timed_row(block, spec);
                0
            }
            Some(batch) => self.count(batch, ObjectId::NONE, 0.0)?,
            None => 1,
        };
        if size.min(self.blocks[block].clock.left) > self.model.settings.max_objects {
            return Err(self.too_many(block, "created at one instant"));
        }
        // Empty arrivals with no gap between them would never end either.
        if size == 0 {
            self.count_burst(block).map(|()| 0)
        } else {
            Ok(size)
        }
    }

    /// A row that has its own instant goes by with it.
    fn pass_over_timed_row(&mut self, block: BlockId, spec: &SourceSpec) {
        let clock = &mut self.blocks[block].clock;
        if let Some(rows) = spec.rows().filter(|rows| rows.by_time.is_some() && clock.left > 0) {
            clock.rows_taken += 1;
            clock.left = clock.left.min((rows.count - clock.rows_taken) as u64);
        }
    }

    /// Goes on with whatever was under way when the tables had to grow.
    pub(in crate::engine) fn resume_moving(&mut self) -> Fallible {
        self.come_to_rest()?;
        if let Some(emission) = self.run.process.emission.take() {
            self.emit(emission)?;
        }
        self.take_in_messages()
    }

    fn emit(&mut self, mut emission: Emission) -> Fallible {
        let Some(spec) = self.source_spec(emission.source) else {
            return Ok(());
        };
        while emission.left > 0 {
            let moved = self.reserve(1, emission.source).and_then(|()| {
                emission.left -= 1;
                let trip = self.emit_one(emission.source, spec)?;
                self.travel_rarely(trip)?;
                self.checkpoint()
            });
            moved.inspect_err(|_| self.run.process.emission = Some(emission))?;
        }
        if emission.is_timed {
            self.schedule_arrival(emission.source, spec)
        } else {
            Ok(())
        }
    }

    /// Makes an object for which room has been reserved.
    #[inline(always)]
    pub(in crate::engine) fn emit_one(&mut self, block: BlockId, spec: &SourceSpec) -> Fallible<Trip> {
        let id = self.create(block, self.run.now)?;
        if let Some(fields) = &spec.first_fields {
            self.refresh_registers(block)?;
            self.set_first_fields(id, block, fields)?;
        }
        let (state, block_spec) = (&mut self.blocks[block], &self.specs.blocks[block]);
        state.clock.left -= 1;
        state.all.count += 1;
        self.notify(&block_spec.watchers);
        Ok(Trip::new(id, block_spec.next))
    }

    #[inline(always)]
    fn set_first_fields(&mut self, id: ObjectId, block: BlockId, fields: &FirstFields) -> Fallible {
        if !fields.template.is_empty() {
            self.objects[id].fields_mut().extend_from_slice(&fields.template);
        }
        if fields.rows.is_some() || fields.code.is_some() {
            self.reborrow().set_row_and_code(id, block, fields)?;
        }
        if let Some((field, stream)) = fields.id {
            let uuid = random_uuid(&mut self.run.streams[stream as usize]);
            self.objects[id].set_field(field, Value::Text(uuid.into()));
        }
        self.assign(id, &fields.set)
    }

    /// The script can read the row, and what it or the template gives wins over the row.
    #[inline(never)]
    fn set_row_and_code(&mut self, id: ObjectId, block: BlockId, fields: &FirstFields) -> Fallible {
        let taken = self.blocks[block].clock.rows_taken;
        let add_row = |object: &mut ObjectRow| {
            let Some(rows) = &fields.rows else { return };
            let row = rows.by_time.as_ref().map_or(taken, |order| order[taken]);
            for (field, cells) in &rows.columns {
                if cells[row] != Value::Null && object.field(*field).is_none() {
                    object.set_field(*field, cells[row].clone());
                }
            }
        };
        add_row(&mut self.objects[id]);
        if let Some(script) = fields.code {
            self.script_template(script, id)?;
            add_row(&mut self.objects[id]);
        }
        self.blocks[block].clock.rows_taken += 1;
        Ok(())
    }
}

impl SourceSpec {
    fn rows(&self) -> Option<&Rows> {
        self.first_fields.as_ref()?.rows.as_deref()
    }
}

impl Clock {
    fn due_by_rate(&self) -> Ticks {
        match self.owed {
            ..1e-12 => self.anchor,
            _ if self.rate == 0.0 => NEVER,
            owed => later(self.anchor, ticks(owed / self.rate).unwrap_or(NEVER)),
        }
    }
}
