//! Which column of a log holds what.

use crate::formula::did_you_mean;
use crate::logs::LogError;
use crate::text::excerpt;

/// How many headings a message lists.
const MOST_LISTED: usize = 30;

/// The headings that a user has named. The others are found by their usual names.
#[derive(Clone, Debug, Default)]
pub struct Columns {
    /// What tells one case from another.
    pub case: Option<String>,
    /// What was done.
    pub activity: Option<String>,
    /// Who or what did it.
    pub resource: Option<String>,
    /// When the work began.
    pub start: Option<String>,
    /// When it was done.
    pub end: Option<String>,
}

/// What a column can hold.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Field {
    Case,
    Activity,
    Resource,
    Start,
    End,
    /// Whether a row is the start of an activity or its completion.
    Lifecycle,
    /// When the case joined the activity's queue.
    Queued,
}

impl Field {
    pub const ALL: [Self; 7] = [
        Self::Case,
        Self::Activity,
        Self::Resource,
        Self::Start,
        Self::End,
        Self::Lifecycle,
        Self::Queued,
    ];

    /// What messages and flags call it.
    pub fn word(self) -> &'static str {
        match self {
            Self::Case => "case",
            Self::Activity => "activity",
            Self::Resource => "resource",
            Self::Start => "start",
            Self::End => "end",
            Self::Lifecycle => "lifecycle",
            Self::Queued => "time of queuing",
        }
    }

    /// Its usual headings as [`plain`] spells them, the surest first.
    fn usual_headings(self) -> &'static str {
        match self {
            Self::Case => {
                "caseconceptname caseid case casenumber caseno casenr casekey casename caseidentifier traceid trace \
                 processinstanceid processinstance instanceid procinstid ticketid ticketnumber ticket incidentid \
                 orderid ordernumber orderno order claimid claim applicationid requestid jobid job patientid"
            }
            Self::Activity => {
                "activity activityname conceptname activitylabel activityen taskname task eventname event stepname \
                 step processstep operation action activityid"
            }
            Self::Resource => {
                "orgresource resource resourcename resourceid user username userid worker workerid employee \
                 employeeid performer performedby originator operator agent assignee staff person machine"
            }
            Self::Start => {
                "starttimestamp starttime start startdatetime startdate startedat started startts timestart \
                 timestampstart datestart begintimestamp begintime begin"
            }
            Self::End => {
                "endtimestamp endtime end enddatetime enddate endedat ended endts timeend timestampend dateend \
                 completetimestamp completiontimestamp completetime completiontime completiondate completedat \
                 completed complete finishtime finishdate finishedat finished finish stoptime \
                 timetimestamp timestamp eventtimestamp eventtime datetime time date"
            }
            Self::Lifecycle => "lifecycletransition lifecycle",
            Self::Queued => "enabledtime enabletime enabledtimestamp entered",
        }
    }
}

impl Columns {
    fn named(&self, field: Field) -> Option<&str> {
        match field {
            Field::Case => self.case.as_deref(),
            Field::Activity => self.activity.as_deref(),
            Field::Resource => self.resource.as_deref(),
            Field::Start => self.start.as_deref(),
            Field::End => self.end.as_deref(),
            Field::Lifecycle | Field::Queued => None,
        }
    }

    /// How well a heading fits a field, where 0 is best.
    pub(super) fn rank(&self, field: Field, heading: &str) -> Option<usize> {
        if let Some(named) = self.named(field).map(str::trim) {
            return [heading == named, plain(heading) == plain(named)]
                .iter()
                .position(|is_same| *is_same);
        }
        // A column that has been named for one thing is not taken for another.
        let is_taken = |other: &Field| self.named(*other).is_some_and(|named| plain(named) == plain(heading));
        let heading = plain(heading);
        let rank = field.usual_headings().split(' ').position(|usual| usual == heading)?;
        (!Field::ALL.iter().any(is_taken)).then_some(rank)
    }

    /// The column of each field, among some headings.
    pub(super) fn find(&self, headings: &[&str]) -> Places {
        Places(Field::ALL.map(|field| {
            let ranked = |(place, heading): (usize, &&str)| Some((self.rank(field, heading)?, place));
            headings
                .iter()
                .enumerate()
                .filter_map(ranked)
                .min()
                .map(|(_, place)| place)
        }))
    }

    /// Fails if a column is missing that was named, or that no log can do without.
    pub(super) fn require(&self, places: &Places, headings: &[&str]) -> Result<(), LogError> {
        let listed: Vec<_> = headings
            .iter()
            .take(MOST_LISTED)
            .map(|heading| excerpt(heading))
            .collect();
        let listed = listed.join(", ");
        for field in Field::ALL.into_iter().filter(|field| places.of(*field).is_none()) {
            if let Some(named) = self.named(field) {
                let help = did_you_mean(named, headings.iter().copied()).unwrap_or(format!("it has {listed}"));
                return Err(format!("it has no column `{named}`; {help}").into());
            }
            if places.needs(field) {
                let word = field.word();
                return Err(
                    format!("no column has a usual name for the {word}; give one of {listed} with --{word}").into(),
                );
            }
        }
        Ok(())
    }
}

/// The column of each [`Field`] that a log has.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Places(pub [Option<usize>; Field::ALL.len()]);

impl Places {
    pub fn of(&self, field: Field) -> Option<usize> {
        self.0[field as usize]
    }

    pub fn count(&self) -> usize {
        self.0.iter().flatten().count()
    }

    fn needs(&self, field: Field) -> bool {
        matches!(field, Field::Case | Field::Activity) || (field == Field::End && self.of(Field::Start).is_none())
    }

    /// Whether they make a log.
    pub fn are_enough(&self) -> bool {
        Field::ALL
            .iter()
            .all(|field| self.of(*field).is_some() || !self.needs(*field))
    }

    /// A sentence on which columns were taken.
    pub fn describe(&self, headings: &[&str]) -> String {
        let taken = |field: Field| {
            Some(format!(
                "{} as the {}",
                excerpt(headings[self.of(field)?]),
                field.word()
            ))
        };
        let taken: Vec<_> = Field::ALL.into_iter().filter_map(taken).collect();
        format!("Took {}.", taken.join(", "))
    }
}

/// A name in lower case, with only its letters and digits, or as it is if it has none.
pub(in crate::logs) fn plain(name: &str) -> String {
    let letters: String = name
        .chars()
        .filter(|letter| letter.is_alphanumeric())
        .flat_map(char::to_lowercase)
        .collect();
    if letters.is_empty() { name.to_owned() } else { letters }
}
