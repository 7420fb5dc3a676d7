// Reads a network's name and its "from to length" roads, and tells what town 0 can reach.
#include <cstdio>
#include <cstring>
#include <vector>

namespace {

struct Road {
    int from, to, length;
};

struct Network {
    std::vector<Road> roads;
    bool seen[100] = {};

    void visit(int town) {
        if (seen[town])
            return;
        seen[town] = true;
        for (const Road &road : roads)
            if (road.from == town)
                visit(road.to);
    }

    int reached() const {
        int count = 0;
        for (bool town : seen)
            count += town;
        return count;
    }

    long long length() const {
        long long total = 0;
        for (const Road &road : roads)
            total += road.length;
        return total;
    }
};

void report(const char *name, const Network &network) {
    std::printf("%s", name);
    std::printf("towns: %d\n", network.reached());
    std::printf("length: %lld\n", network.length());
}

char *name;

}

int main(int argc, char **argv) {
    char line[200];
    FILE *file = argc == 2 ? std::fopen(argv[1], "r") : nullptr;
    if (!file || !std::fgets(line, sizeof line, file)) {
        std::fprintf(stderr, "usage: routes FILE\n");
        return 2;
    }
    name = new char[std::strlen(line) + 1];
    Network *network = new Network;
    std::strcpy(name, line);
    for (Road road; std::fscanf(file, "%d %d %d", &road.from, &road.to, &road.length) == 3;)
        network->roads.push_back(road);
    std::fclose(file);
    network->visit(0);
    report(name, *network);
}
