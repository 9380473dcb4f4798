//! Lists of numbers that differ from run to run, such as a table's column times a random param.

use super::*;
use crate::formula::{Env, Expr, Fault, Stream};

/// One possible run, as far as its params go.
struct TrialRun {
    params: HashMap<usize, Value>,
    stream: Stream,
}

impl Env<Read> for TrialRun {
    fn number(&mut self, read: &Read) -> Result<f64, Fault> {
        self.value(read)?.to_number()
    }

    fn value(&mut self, read: &Read) -> Result<Value, Fault> {
        let Read::Param(index) = read else {
            return Ok(Value::Number(1.0));
        };
        self.params.get(index).cloned().ok_or_else(|| Fault::new(String::new()))
    }

    fn stream(&mut self) -> Result<&mut Stream, Fault> {
        Ok(&mut self.stream)
    }
}

impl Compiler<'_> {
    /// The numbers that a formula of params gives in one possible run, if it gives a list of them.
    pub(super) fn sample_of_list(&self, expr: &Expr<Read>) -> Option<Vec<f64>> {
        let mut run = TrialRun {
            params: HashMap::new(),
            stream: crate::formula::stream(0, 0, 0),
        };
        // A param reads only earlier ones.
        let mut needed = BTreeSet::new();
        let mut unread = vec![expr];
        while let Some(expr) = unread.pop() {
            for read in expr.reads() {
                if let Read::Param(index) = read
                    && needed.insert(*index)
                {
                    unread.push(&self.model.params.get(*index)?.formula.expr);
                }
            }
        }
        for index in needed {
            let value = self.model.params[index].formula.expr.value(&mut run).ok()?;
            run.params.insert(index, value);
        }
        expr.value(&mut run)
            .ok()?
            .items()?
            .iter()
            .map(Value::as_number)
            .collect()
    }
}
