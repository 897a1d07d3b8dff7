/*
 * C++ with containers and virtual calls: A* searches over generated terrain.
 * The input gives the map's side, then "vehicle x y x y" for each journey.
 */
#include "suite.h"

#include <algorithm>
#include <memory>
#include <queue>
#include <string>
#include <unordered_map>
#include <vector>

namespace
{

class Terrain
{
      public:
	explicit Terrain(int side) : side(side), heights(side * side)
	{
		uint64_t seed = 7;
		for (int &height : heights)
			height = random_below(&seed, 400);
		for (int pass = 0; pass < 4; pass++)
			erode();
	}

	int height(int cell) const
	{
		return heights[cell];
	}

	int distance(int from, int to) const
	{
		return abs(from % side - to % side) + abs(from / side - to / side);
	}

	std::vector<int> neighbours(int cell) const
	{
		std::vector<int> cells;
		cells.reserve(4);
		for (int other : {cell - side, cell - 1, cell + 1, cell + side})
			if (other >= 0 && other < side * side && distance(cell, other) == 1)
				cells.push_back(other);
		return cells;
	}

      private:
	void erode()
	{
		for (size_t cell = side; cell + side < heights.size(); cell++)
			heights[cell] = (heights[cell - 1] + heights[cell + 1] +
					 heights[cell - side] + heights[cell + side]) /
					4;
	}

	int side;
	std::vector<int> heights;
};

struct Vehicle {
	virtual ~Vehicle() = default;
	/* At least 1, which keeps the search's estimate a lower bound. */
	virtual int cost(int climb) const = 0;
};

struct Walker : Vehicle {
	int cost(int climb) const override
	{
		return 1 + std::max(climb, 0) / 2;
	}
};

struct Lorry : Vehicle {
	int cost(int climb) const override
	{
		return 1 + climb * climb / 32;
	}
};

std::unique_ptr<Vehicle> make_vehicle(const std::string &name)
{
	if (name == "walker")
		return std::make_unique<Walker>();
	if (name == "lorry")
		return std::make_unique<Lorry>();
	give_up("unknown vehicle");
}

int cheapest_route(const Terrain &terrain, const Vehicle &vehicle, int start, int goal)
{
	using Step = std::pair<int, int>; /* estimated total cost, cell */
	std::priority_queue<Step, std::vector<Step>, std::greater<>> frontier;
	std::unordered_map<int, int> best{{start, 0}};
	frontier.emplace(terrain.distance(start, goal), start);
	while (frontier.top().second != goal) {
		auto [estimate, cell] = frontier.top();
		frontier.pop();
		int so_far = best.at(cell);
		if (estimate > so_far + terrain.distance(cell, goal))
			continue;
		for (int next : terrain.neighbours(cell)) {
			int cost =
				so_far + vehicle.cost(terrain.height(next) - terrain.height(cell));
			auto [known, is_new] = best.try_emplace(next, cost);
			if (!is_new && known->second <= cost)
				continue;
			known->second = cost;
			frontier.emplace(cost + terrain.distance(next, goal), next);
		}
	}
	return best.at(goal);
}

} // namespace

int main(int argc, char **argv)
{
	FILE *input = open_input(argc, argv);
	unsigned side, x0, y0, x1, y1;
	if (fscanf(input, "%u", &side) != 1 || side < 2 || side > 4000)
		give_up("the input must start with a side from 2 to 4000");

	Terrain terrain(side);
	char name[32];
	while (fscanf(input, "%31s %u %u %u %u", name, &x0, &y0, &x1, &y1) == 5) {
		if (std::max({x0, y0, x1, y1}) >= side)
			give_up("a journey leaves the map");
		int cost = cheapest_route(terrain, *make_vehicle(name), y0 * side + x0,
					  y1 * side + x1);
		printf("%s (%u, %u) to (%u, %u): %d\n", name, x0, y0, x1, y1, cost);
	}
	return 0;
}
