// Steers the flock. Save this file while the example runs, and the birds follow the new rules.
//
// A bird cannot look at a million others. So `gather` first sums them up on a grid, and `steer` then
// has each bird look at the four nodes around it. `Member` is declared by the program.

// In units a second, and how strongly each wish turns a bird.
const SPEED = 90.0;
const ALIGNMENT = 3.0;
const SPACING = 5.0;
const WANDER = 2.2;
const FEAR = 14.0;
// Birds draw together where there are fewer than this at a node, and part where there are more.
const COMFORT = 13.0;

struct World {
    size: vec2f,
    pointer: vec2f,
    nodes: vec2u,
    // How far from the pointer birds take fright.
    fright: f32,
    seconds: f32,
    dt: f32,
}

// Atomics are whole numbers, so these count in thousandths.
struct Node {
    birds: atomic<i32>,
    heading_x: atomic<i32>,
    heading_y: atomic<i32>,
}

@group(0) @binding(0) var<uniform> world: World;
@group(0) @binding(1) var<storage, read_write> birds: array<Member>;
@group(0) @binding(2) var<storage, read_write> grid: array<Node>;

// One of the four nodes around a position, its share of a bird there, and the way towards it.
struct Corner {
    node: u32,
    share: f32,
    slope: vec2f,
}

fn corner(position: vec2f, which: u32) -> Corner {
    let cell = position / world.size * vec2f(world.nodes);
    let step = vec2u(which & 1u, which >> 1u);
    let node = (vec2u(cell) + step) % world.nodes;
    let near = mix(1.0 - fract(cell), fract(cell), vec2f(step));
    return Corner(node.y * world.nodes.x + node.x, near.x * near.y, (2.0 * vec2f(step) - 1.0) * near.yx);
}

@compute @workgroup_size(64)
fn gather(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= arrayLength(&birds) {
        return;
    }
    let bird = birds[id.x];
    for (var which = 0u; which < 4u; which++) {
        let at = corner(bird.position, which);
        let own = vec3i(1000.0 * at.share * vec3f(1.0, normalize(bird.axis)));
        atomicAdd(&grid[at.node].birds, own.x);
        atomicAdd(&grid[at.node].heading_x, own.y);
        atomicAdd(&grid[at.node].heading_y, own.z);
    }
}

@compute @workgroup_size(64)
fn steer(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= arrayLength(&birds) {
        return;
    }
    var bird = birds[id.x];
    var others = vec3f(0.0);
    var uphill = vec2f(0.0);
    for (var which = 0u; which < 4u; which++) {
        let at = corner(bird.position, which);
        let node = &grid[at.node];
        let sums = vec3i(atomicLoad(&node.birds), atomicLoad(&node.heading_x), atomicLoad(&node.heading_y));
        others += 0.001 * at.share * vec3f(sums);
        uphill += 0.001 * at.slope * f32(sums.x);
    }

    // A number from 0 to 1 that is this bird's own.
    let whim = f32((id.x * 2654435769u) >> 8u) / 16777216.0;
    let breeze = sin(bird.position.yx * vec2f(0.011, 0.008) + world.seconds * vec2f(0.31, -0.23));
    let away = bird.position - world.pointer;
    let panic = saturate(1.0 - length(away) / world.fright);
    var wish = ALIGNMENT * others.yz / max(others.x, 1.0);
    wish += SPACING * uphill * (COMFORT - others.x) / (COMFORT * (COMFORT + others.x));
    wish += WANDER * (breeze + 0.4 * sin(world.seconds * 2.0 + vec2f(97.0, 61.0) * whim));
    wish += FEAR * panic * away / max(length(away), 1.0);

    let heading = normalize(normalize(bird.axis) + wish * world.dt);
    let moved = bird.position + heading * SPEED * (0.85 + 0.3 * whim + 1.5 * panic) * world.dt;
    bird.position = fract(moved / world.size) * world.size;
    bird.axis = heading * length(bird.axis);
    bird.parameter = abs(2.0 * fract(world.seconds * (1.6 + whim) + 31.0 * whim) - 1.0);
    // Its colour says which way it flies, so flocks show as patches.
    let cool = mix(vec3f(0.25, 0.85, 0.95), vec3f(0.62, 0.45, 1.0), 0.5 + 0.5 * heading.y);
    let color = mix(cool, vec3f(1.0, 0.62, 0.42), smoothstep(-0.2, 1.0, heading.x));
    bird.tint = pack4x8unorm(vec4f(mix(color * (0.7 + 0.3 * whim), vec3f(1.0), panic), 1.0));
    birds[id.x] = bird;
}
