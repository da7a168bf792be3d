"""The words that captions are made of. In a phrase, `|` parts alternatives and braces group them."""

NOUNS = {
    "dresser": "dresser|dresser|dresser|chest of drawers|chest of drawers|bureau|commode|"
    "drawer {unit|chest|cabinet}|{bedroom|clothes|apothecary|bachelor|tool|map|plan} chest|"
    "{bedroom|nursery} dresser|{drawer|storage} {organiser|organizer}|changing table|set of drawers",
    "tallboy": "tallboy|highboy|drawer tower|lingerie chest|chiffonier|semainier",
    "lowboy": "lowboy|double dresser",
    "sideboard": "sideboard|sideboard|sideboard|buffet|credenza|{buffet|console|dining|dining room} {cabinet|unit}|"
    "server|side board|kitchen island|low {cabinet|cupboard}|buffet table|{long|wide} cabinet|kitchen counter",
    "wardrobe": "wardrobe|wardrobe|wardrobe|armoire|closet|almirah|{clothes|linen|tall|broom|utility} {cupboard|"
    "cabinet|closet}|"
    "linen press|pantry|larder|{pantry|larder} {cabinet|cupboard|unit}|chifforobe|{gym|school|steel|} locker",
    "nightstand": "nightstand|nightstand|night stand|bedside {table|table|cabinet|chest|unit|cupboard|locker|stand}|"
    "night table|bedside|{end|side|lamp} table|{under-desk|mobile|desk|office} pedestal|small chest",
    "cabinet": "cabinet|cabinet|cabinet|cupboard|cupboard|storage {furniture|unit|cabinet|cabinet|cupboard|piece}|"
    "{kitchen|bathroom|shoe|display|china|curio|bar|liquor|tool|garage|office|hall|workshop|accent} "
    "{cabinet|cabinet|cupboard|unit}|hutch|{bathroom|sink} vanity|vanity {unit|cabinet}|vitrine|{piece of |}furniture|"
    "storagefurniture|carcass|unit|welsh dresser|highboard|{storage|kitchen} {cart|trolley}|{key|gun|drinks} cabinet",
    "wall cabinet": "{wall|wall|wall-mounted|upper|hanging|medicine|kitchen wall} {cabinet|cabinet|cupboard|unit}",
    "base cabinet": "{base|sink|kitchen base|floor} {cabinet|cabinet|cupboard|unit}",
    "tv stand": "tv {stand|stand|unit|cabinet|bench|console|table}|media {console|unit|cabinet|stand|center}|lowboard|"
    "entertainment {center|centre|unit}|television {stand|cabinet}|{shoe|storage} bench|{hifi|record|stereo} cabinet",
    "file": "{filing|filing|file} {cabinet|cabinet|cupboard|unit}|{office|lateral|vertical} file|{archive|document} "
    "cabinet",
    "bookcase": "bookcase|bookshelf|book {case|shelf|shelves}|{shelving|shelf|cube} unit|shelves|open shelving|etagere",
    "table": "table|table|table|{kitchen|console|hall|hallway|entryway|work|farmhouse|sofa|dressing|library|"
    "craft} table|"
    "workbench|work bench|{makeup |}vanity table|{makeup|bedroom} vanity|lab bench",
    "dining table": "{dining|dining|dinner|dining room|conference} table",
    "side table": "{side|end|small|occasional} table",
    "coffee table": "{coffee|coffee|cocktail|low|tea|living room} table",
    "desk": "desk|desk|desk|desk|{writing|office|computer|study|school|executive|pedestal|student|work|gaming|home "
    "office|"
    "secretary|reception|teacher's} desk|workstation|{office|study|computer|writing} table|escritoire|workbench|"
    "dressing table",
    "microwave": "microwave|microwave|microwave oven|{countertop|kitchen|compact} microwave{| oven}|micro wave|"
    "micro-wave|"
    "machine {for heating|that reheats} food",
    "oven": "oven|oven|oven|{kitchen|electric|gas|convection|baking|pizza|toaster} oven|stove|cooker|{kitchen|gas|"
    "cooking} "
    "{range|stove}|range cooker|{oven|cooker} range|appliance for baking",
    "dishwasher": "dishwasher|dishwasher|dishwasher|dish washer|dish-washer|{dishwashing|dish washing} machine|"
    "{kitchen|built-in|slimline|integrated} dishwasher|{appliance|machine} {that washes|that cleans|for washing} {the "
    "|}{dishes|plates}",
    "fridge": "fridge|fridge|refrigerator|refrigerator|freezer|fridge{ |-}freezer|{mini|kitchen} fridge|icebox",
    "safe": "safe|safe|safe|{bank|wall|floor|gun|hotel|office|home|security|combination|money|jewelry} safe|strongbox|"
    "vault|strong box|safe {box|deposit box}|{bank|security} vault|lockbox|safety box",
    "box": "box|box|{lidded|hinged} box|{jewelry|jewellery|storage|gift|keepsake|trinket|music|cigar|tool|tea|memory|"
    "lunch|shoe|cash|ammo|watch|sewing|cardboard|bread|ring} box|toolbox|casket|{small|carry} case|{lidded|storage} "
    "{container|bin}|tin|humidor|lunchbox",
    "chest": "{treasure|treasure|toy|blanket|storage|pirate|hope|loot|sea} chest|{|steamer |storage |travel }trunk|"
    "{toy|blanket|ottoman|deck} box|footlocker|{lidded|hinged} {chest|crate}|coffer|{supply|loot|storage} crate",
    "laptop": "laptop|laptop|laptop|laptop {computer|pc}|notebook {computer|pc}|{gaming|business} {laptop|notebook}|"
    "macbook"
    "{| pro| air}|ultrabook|chromebook|netbook|thinkpad|{portable|clamshell|folding} computer|lap top",
    "bottle": "bottle|bottle|{water|soda|plastic|drink|drinks|juice|milk|shampoo|medicine|ketchup|cola|oil|sports} "
    "bottle|"
    "bottle of {water|soda|juice|milk|pop}",
    "wine bottle": "{wine|beer|champagne|whisky|glass|vodka|olive oil} bottle|bottle of {wine|beer|rum}|bottle|"
    "long-necked bottle",
    "flask": "flask|thermos{| flask| bottle}|{vacuum|drinking} flask|canteen|bottle|{water|insulated|steel|baby} "
    "bottle|vial",
    "jar": "jar|{jam|mason|glass|honey|spice|cookie|pickle} jar|{pill|vitamin|wide-mouth|wide mouth} bottle|bottle|"
    "canister",
    "usb stick": "usb {stick|stick|drive|flash drive|key|memory stick|thumb drive|dongle|pen drive|memory}|usb|flash "
    "{drive|disk}|"
    "thumb{ |}drive|pen{ |}drive|memory stick|jump drive|usb-stick|usb {2.0|3.0} {stick|flash drive}",
}
# A caption may call any storage furniture by these, if it gives the numbers.
ANY_STORAGE = "cabinet|cupboard|storage {furniture|unit}|furniture|unit|piece|thing|something|chest|storage|"

LOOKS = (
    "wooden|oak|walnut|pine|mahogany|teak|birch|maple|cherry|bamboo|plywood|mdf|solid wood|reclaimed wood|metal|steel|"
    "stainless steel|plastic|aluminium|marble-topped|white|black|grey|gray|red|blue|navy|green|sage green|pink|yellow|"
    "brown|"
    "cream|silver|dark|light|matte black|glossy white|painted|modern|rustic|antique|vintage|old|new|retro|mid-century|"
    "mid century modern|scandinavian|industrial|minimalist|victorian|art deco|farmhouse|classic|traditional|"
    "contemporary|"
    "simple|plain|basic|nice|elegant|sturdy|heavy|sleek|cute|cheap|fancy|worn|dusty|low poly|low-poly|stylized|"
    "realistic|"
    "sci-fi|medieval|cartoon|ikea style|japanese|french|rectangular|boxy|standard|typical|ordinary|articulated|rigged|"
    "3d printable|game-ready|freestanding|1950s|70s|18th century|two-tone|one-piece|all-purpose|child's|kids"
)
OPENERS = (
    "make|make me|create|generate|give me|i need|i want|i'd like|i would like|please make|please generate|can you make|"
    "could you create|model|build|design|show me|we need|looking for|this is|here is|{a |}3d model of|a model of|"
    "an asset:|prop:|object:|just|i am looking for|hi, i need|for my {game|scene|kitchen|dollhouse|simulation}, i need|"
    "the object is|my {son|daughter|mother|client} {wants|needs}|my grandmother had|imagine|i'm after|need|how about"
)
ASIDES = (
    "for {a|the|my|our} {bedroom|kitchen|office|living room|hallway|bathroom|garage|dining room|nursery|game|dollhouse|"
    "workshop|hotel room|horror game|film set|small flat|study|lab|archviz scene}|for {a |}robot {to open|manipulation|"
    "training|arm|grasping tests}|for {3d printing|simulation|mujoco|isaac sim|unity|storing clothes|socks|tools|"
    "papers}|"
    "{made of|in|made from} {oak|walnut|pine|wood|steel|white|black|dark wood|plastic|brushed metal|light ash}|please|"
    "thanks|nothing fancy|keep it simple|low poly|{at |}{1:12|1:6|1/24} scale|{white|black|oak|walnut|grey|natural} "
    "finish|"
    "{modern|rustic|classic|nordic|retro} style|from the {1920s|1960s|80s}|for {two|2|four|4|6|six} people|"
    "for a {3|5|7|two|four}{ |-}year{ |-}old|for a {32|55|65} inch tv|that {can be opened|opens and closes|really "
    "works}|"
    "with a {flat|smooth|thick|wooden|marble|stone} top|with {clean lines|rounded edges|a matte finish|a lock|a back "
    "panel}|"
    "like the one in my {room|office|kitchen}|{model|version|no.} {2|3|5|12|300}|{a bit|slightly} {worn|scratched}|"
    "to stand {next to the bed|by the door|under a window|against the wall|beside a sofa|behind a chair|in a car park}"
)
NUMBERS = (
    "zero",
    "one|one|one|a single|single|just one|only one|exactly one|one single",
    "two|two|two|two|two|a pair of|a couple of|twin|double|dual",
    "three|three|three|three|three|three|a trio of|triple",
    *["four", "five"],
    "six|six|six|six|half a dozen",
    *["seven", "eight", "nine", "ten", "eleven"],
    "twelve|twelve|a dozen",
)
PLAIN_NUMBERS = [
    "zero",
    "one",
    "two",
    "three",
    "four",
    "five",
    "six",
    "seven",
    "eight",
    "nine",
    "ten",
    "eleven",
    "twelve",
]
PARTS = {
    "drawer": "drawer|" * 24
    + "draw|pull-out|{sliding|pull-out|pull out} {compartment|tray|bin|box}|prismatic {joint|link}",
    "door": "door|" * 24
    + "{cupboard|cabinet} door|{cupboard|cabinet} door|{hinged|swinging} {panel|front}|revolute {joint|link}",
}
QUALITIES = {
    "drawer": "small|large|big|wide|narrow|deep|shallow|long|short|slim|little|equal|identical|stacked|sliding|"
    "pull-out|"
    "full-width|spacious|storage|soft-close|wooden|white|horizontal|prismatic|roomy|file|equally sized|working|flat",
    "door": "hinged|hinged|swinging|swing|large|small|tall|big|narrow|wide|solid|wooden|front|matching|equal|"
    "soft-close|"
    "white|revolute|side-hung|full-height|outward-opening|mirrored|push-to-open|opening|louvered",
}
CONTRASTS = (
    "small/large|short/long|shallow/deep|narrow/wide|upper/lower|top/bottom|little/big|left/right|"
    "half-width/full-width|"
    "smaller/larger|utility/file|slim/regular"
)
MOTIONS = {
    "drawer": "{that|which} {slide|pull|glide} {out|open|out horizontally|in and out}|on {runners|slides|rails|tracks}|"
    "for {socks|cutlery|papers|storage|clothes}|of {equal|the same} size|sliding out",
    "door": "{that|which} {swing|open|pivot} {open|outward|outwards|on hinges|to the side}|on {hinges|vertical hinges}|"
    "with {a shelf|shelves|two shelves|3 shelves} {behind|inside}|{hiding|concealing} {a shelf|the shelves}|at the "
    "front",
}
NEGATIONS = (
    "no <>s|no <>s|no <>s|no <>|{with |}no <>s at all|without <>s|without <>s|without {any <>s|a <>|any <>}|zero <>s|"
    "0 <>s|"
    "not a single <>|<>less|<>-free|<>s: {0|none|no}|{it |}{does not|doesn't|should not|must not} have {any |}<>s|"
    "{i |}{don't|do not} {want|need} {any |}<>s|no need for <>s|skip the <>s|{but|and} no <>s|{rather than|instead of|"
    "not} <>s"
)
PLACES = {
    "top": "on top|at the top|above|up top|{along|across|in} the top|in the upper {half|part|section}|on the top",
    "bottom": "below|underneath|at the bottom|beneath|on the bottom|{along|across} the bottom|in the {base|lower "
    "half}|under {them|it|that}",
    "left": "on the left|at the left|{down|on} the left side|left|to the left|on one side",
    "right": "on the right|at the right|{down|on} the right side|right|to the right|on the other{| side}",
    "middle": "in the {middle|centre|center}|between{| them}|down the {middle|centre}|in between",
    "sides": "on {each|either} side|at {each|either} end|per side|on both sides",
}
RELATIONS = {
    "over": "over|over|above|above|on top of|atop|sitting above",
    "under": "under|below|beneath|underneath",
    "beside": "beside|next to|alongside|to the left of",
    "flanking": "flanking|either side of|on either side of|around|with between them",
    "flanked": "between|flanked by|in between",
}
GRIPS = {
    "turned": "{|round |wooden |brass |small |ceramic }knobs|knob {handles|pulls}|{a|one} knob {on each|each}|round "
    "pulls",
    "bar": "{bar|long|long bar|rod|t-bar|metal|steel|brass} {handles|pulls}|handles",
    "d": "{d|d-shaped|metal|square|black|u-shaped|chrome} {handles|pulls}|handles",
    "bow": "{bow|curved|arched|metal|brass} {handles|pulls}|handles",
    "cup": "{cup|shell|bin} {pulls|handles}",
    "flat": "{flat|strap|slim|leather} {handles|pulls}|handles",
    None: "no {handles|knobs|hardware|handles or knobs}|{handleless|push-to-open|handle-free} fronts",
}
FRONTS = {
    "glazed": "glass|glazed|glass-fronted|glass panel",
    "shaker": "shaker|framed|panelled|paneled",
    "raised": "raised panel|raised-panel|panelled",
    "slab": "flat|slab|plain|flush",
}
BASES = {
    "square leg": "{|four |4 |square |straight }legs|{four |}feet",
    "tapered leg": "{|four |4 |tapered |round |slim |thin }legs",
    "turned leg": "{|four |turned |turned |carved }legs",
    "plinth": "a {plinth|plinth base|toe kick|solid base}|no legs",
    "bracket base piece": "{bracket|short} feet|a {shaped|bracket} base",
    "none": "no {legs|feet|base}",
}
ASKED = {
    "width": "wide|wide|long|across",
    "height": "high|tall",
    "depth": "deep",
    "sliding": "sliding doors|sliding doors|doors that slide|sliders",
    "lift-up": "{lift-up|lift up|flip-up|top-hinged} {doors|fronts}|doors that lift up",
    "drop-down": "{drop-down|fold-down|tilt-out} {doors|fronts}|doors that drop down",
    "worktop": "a {|wooden |stone |marble |white }{worktop|countertop|counter}",
}
EXTRAS = {
    "microwave": "a {door|glass door|hinged door|window}|a {turntable|timer|handle|display}|{700|900|1000} watts|{20|"
    "25} litres",
    "oven": "a {glass|drop-down|hinged|front|pull-down|fold-down} door|a door that {opens down|drops down|folds down}|"
    "a {window|handle|rack|timer}",
    "dishwasher": "a {drop-down|pull-down|front|fold-down} door|a door {that opens downward|hinged at the bottom}|"
    "{two |}racks|a {handle|control panel}|12 place settings",
    "fridge": "{long |}handles|shelves inside|an ice maker",
    "safe": "a {dial|combination lock|combination dial|keypad|handle|lock}|a {heavy|thick|hinged|steel} door|thick "
    "walls",
    "box": "a {lid|lid|hinged lid|hinged top|cover|flip-up lid|lid that opens|top that lifts up|latch}|a lid on {two |"
    "}hinges",
    "laptop": 'a {hinged|folding|13 inch|15 inch|15.6"|17-inch} {screen|display}|a {keyboard|trackpad|lid|lid that '
    "opens}|a screen that {opens|folds|tilts}|{two|3} usb ports",
    "bottle": "a {cap|cap|screw cap|lid|screw top|removable cap|twist-off cap|stopper|top that comes off|cork|narrow "
    "neck}|{500 ml|1 litre|2 l|750ml}",
    "usb": "a {cap|cap|removable cap|lid|cover|protective cap|cap that {comes|pulls|slides} off|lanyard hole}|{8|16|"
    "32|64|128}{ |}gb",
}
OTHER_THINGS = (
    "horse|cat|dog|cow|elephant|bird|fish|lion|tiger|bear|rabbit|snake|spider|dinosaur|dragon|monster|unicorn|whale|"
    "frog|"
    "man|woman|person|child|robot|knight|soldier|wizard|human head|hand|skull|car|sports car|truck|van|bus|sedan|train|"
    "bicycle|motorbike|airplane|helicopter|boat|ship|rocket|spaceship|tank|tractor|drone|house|cottage|castle|barn|"
    "shed|"
    "tower|church|garage|skyscraper|bridge|tent|room|elevator|{front|wooden|garage|barn} door|gate|window|fence|"
    "staircase|"
    "chair|{office|dining|rocking|desk|folding} chair|armchair|sofa|couch|stool|{park |}bench|{double |bunk |}bed|"
    "mattress|"
    "{desk |table |floor |bedside |}lamp|chandelier|mirror|rug|curtain|pillow|toilet|bathtub|sink|shower|faucet|"
    "fireplace|"
    "washing machine|tumble dryer|toaster|kettle|blender|coffee {machine|maker}|vacuum cleaner|fan|radiator|printer|"
    "television|tv|monitor|{computer |}mouse|{mechanical |}keyboard|phone|smartphone|tablet|camera|speaker|headphones|"
    "usb cable|watch|clock|guitar|piano|violin|drum|sword|gun|axe|shield|hammer|wrench|screwdriver|scissors|pliers|"
    "stapler|knife|fork|spoon|plate|dish|bowl|{coffee |}mug|cup|wine glass|teapot|frying pan|vase|bucket|candle|book|"
    "pen|"
    "pencil|shoe|boot|hat|{baseball |}cap|jacket|dress|backpack|umbrella|glasses|ring|key|ball|teddy bear|doll|"
    "chess {piece|set}|tree|palm tree|flower|potted plant|cactus|mushroom|rock|mountain|river|planet|cloud|sunset|"
    "landscape|apple|banana|pizza|cake|burger|sandwich|gear|engine|wheel|ladder|statue|cube|sphere|pyramid|robot arm|"
    "table tennis bat|box jellyfish|boxer|chestnut|walking stick|hockey stick|safety pin|door handle|traffic light"
)
NO_THINGS = (
    "hello|hi there|test|testing 123|help|what can you make?|anything|something {cool|random|beautiful|good}|"
    "surprise me|how are you|lorem ipsum dolor sit amet|i don't know|the meaning of life|love|happiness|yes|no|ok|"
    "thanks|"
    "what is the weather today|write me a poem|an object|a thing|make it better|nothing"
)
