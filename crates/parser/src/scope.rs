/// All that the text of a direct `eval` can see from the place of the call.
#[derive(Debug)]
pub struct EvalSite;
