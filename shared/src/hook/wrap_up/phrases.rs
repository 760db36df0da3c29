//! The words that wrap-up is told by. All are spelled as `words_of` gives them: in lower case, with
//! no apostrophes.

/// These end a session wherever they stand.
pub(super) const FAREWELLS: &str = "call it a day|call it a night|calling it a day|calling it a night|call it quits|\
    see you tomorrow|talk tomorrow|talk to you tomorrow|go to bed|going to bed|off to bed|heading to bed|time for bed|\
    signing off|завершаем сессию|сворачиваемся|закругляемся|на сегодня все|все на сегодня|на сегодня хватит|\
    хватит на сегодня|до завтра|продолжим завтра|завтра продолжим";

/// These do after "I" or "we", or as the last thing that is said.
pub(super) const LEAVING: &str = "done for now|gtg|gotta go|gotta run|have to go|need to go|have to leave|need to leave|good night|goodnight";

/// These do if one of `FOR_THE_DAY` follows.
pub(super) const STOPS: &str = "done|finished|thats all|that is all|thats it|that is it|thats enough|that is enough|\
    enough|stop here|stop there|stop|stopping here|stopping|quit|finish up|wrap up|wrap it up|wrap this up|\
    wrap things up|wrapping up|leave it there|leave it here|call it|sign off|log off|logging off|off|out|pause";
pub(super) const FOR_THE_DAY: &str = "for today|for the day|for tonight|for the night|for the evening|for the week|\
    for the weekend|for this session|with this session";

/// These often stand in a goodbye, and seldom in anything else.
pub(super) const LIKELY: &str = "wrap up|wrap it up|wrap this up|wrap things up|wrapping up|all for now|thats it for now|enough for now|\
    stop for now|stop here|stop there|stopping here|stopping point|call it here|leave it there|leave it here|continue later|\
    back later|up later|pick this up|pick it up|pick this back|tonight|tmrw|monday|weekend|vacation|holiday|eod|end of day|\
    end of the day|bed|bedtime|some sleep|to sleep|tired|exhausted|fried|its late|getting late|too late|dinner|lunch|a break|\
    out of time|head out|heading out|heading home|head home|heading off|im off|im out|im done|im leaving|were done|log off|\
    logging off|sign off|clocking out|shutting down|packing up|laptop|have to run|need to run|need to stop|have to stop|\
    before i go|before i leave|before we stop|bye|goodbye|see you|see ya|cya|ttyl|gn|night|talk later|where we are|new session|\
    fresh session|this session|this chat|a wrap|closing this|close this out|end it here|end here|thats all|nothing else|all set|\
    were finished|must go|must leave|about to leave|about to quit|exiting|so late|very late|go sleep|pto|rest of the day|for your help|\
    for the help|for all the|thanks for today|have a good|have a nice|have a great|take care|cheers|catch you|talk soon|\
    завтра|спать|на сегодня|für heute|bis morgen|feierabend|por hoy|mañana|por hoje|amanhã|pour aujourdhui|demain";

/// These do if one of `LATER` follows.
pub(super) const TAKING_UP: &str = "pick this back up|pick it back up|pick this up|pick it up|pick that up|pick up|\
    continue|resume|carry on|finish|come back to this|come back to it|get back to this|get back to it|do the rest";
/// What may stand between those two.
pub(super) const THE_WORK: &str =
    "this|it|that|the|rest|work|again|here|there|from|with|on|up|first|thing";
pub(super) const LATER: &str = "tomorrow|in the morning|next week|on monday|next session|in the next session|\
    in a new session|in a fresh session|in another session|another day";

/// These do if one of `SESSION` follows, unless it is a program's.
pub(super) const ENDING: &str = "wrap up|wrapping up|end|ending|close out|close|finish";
pub(super) const SESSION: &str = "session|the session|this session|our session|todays session";
pub(super) const OF_A_PROGRAM: &str = "cookie|cookies|token|tokens|logout|login|log|user|users|timeout|expire|expires|\
    expired|auth|server|client|socket|request|handler|button|database|connection|transaction|redirect|tmux|ssh";
/// Beside these, a session is the agent's.
pub(super) const LAST_CHORES: &str = "commit|push|merge|save|note|pr";

/// What may come before a phrase.
pub(super) const COURTESY: &str = "ok|okay|alright|all|right|so|well|and|then|great|good|cool|perfect|nice|work|job|thanks|\
    thank|you|thx|txs|ty|please|now|bye|cheers|anyway|yes|yeah|yep|ладно|все|ок|окей|хорошо|отлично|спасибо|\
    пожалуйста|давай|давайте|ну|так|тогда|пока";
/// These may too, and they show that the user is speaking of themselves.
pub(super) const SPEAKER: &str = "i|im|ill|id|we|were|well|lets|let|us|time|gonna|gotta";
pub(super) const AUXILIARY: &str = "am|are|will|think|guess|need|have|want|like|going|to|can|should|shall|must|about|\
    ready|its|just|really|probably|better|actually";

/// A clause that begins with one of these makes a condition of what follows it.
pub(super) const CONDITIONS: &str =
    "if|when|whenever|once|after|before|until|till|unless|если|когда";
pub(super) const DENIALS: &str = "not|dont|doesnt|didnt|wont|isnt|arent|shouldnt|не";
/// After one of these, a phrase is a habit, a denial or someone's words.
pub(super) const NOT_MEANT: &str = "usually|always|often|normally|typically|sometimes|every|each|never|say|says|\
    said|saying|type|types|typed|print|prints|phrase|phrases|example|eg|обычно";
/// One of these begins a new clause, as a comma does.
pub(super) const JOINING: &str = "and|then|so|but|и|потом";
/// With one of these after it, a phrase has ended and something else is being said.
pub(super) const GOING_ON: &str =
    "i|im|ill|we|lets|see|because|since|as|merging|pushing|committing|going|heading";
