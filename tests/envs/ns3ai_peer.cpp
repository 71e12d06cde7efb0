// Stands in for a program built with upstream ns3-ai: Boost opens the segment by name, and the
// Gym messages are encoded by hand. Settings come as --key=value.

#include <boost/interprocess/allocators/allocator.hpp>
#include <boost/interprocess/containers/vector.hpp>
#include <boost/interprocess/managed_shared_memory.hpp>
#include <csignal>
#include <cstring>
#include <iostream>
#include <map>
#include <random>
#include <sstream>
#include <sys/shm.h>
#include <unistd.h>

namespace ipc = boost::interprocess;
using std::string;

struct Terms
{
    uint8_t a;
    double b;
};

struct Buffer
{
    char bytes[1024];
    uint32_t size;
};

struct Lockable
{
    volatile uint8_t obsFree, obsReady, actFree, actReady, finished;
};

template <class T>
using Vector = ipc::vector<T, ipc::allocator<T, ipc::managed_shared_memory::segment_manager>>;

std::map<string, string> g_settings{{"segment", "My Seg"},
                                    {"observation", "My Cpp to Python Msg"},
                                    {"action", "My Python to Cpp Msg"},
                                    {"sync", "My Lockable"},
                                    {"steps", "3"},
                                    {"status", "0"}};
Lockable* g_sync;

void
Take(volatile uint8_t& semaphore)
{
    while (!semaphore)
    {
        usleep(50);
    }
    __sync_fetch_and_sub(&semaphore, 1);
}

template <class Write>
void
Send(Write write)
{
    Take(g_sync->obsFree);
    write();
    __sync_fetch_and_add(&g_sync->obsReady, 1);
}

template <class Read>
void
Receive(Read read)
{
    Take(g_sync->actReady);
    read();
    __sync_fetch_and_add(&g_sync->actFree, 1);
}

string
Exchange(Buffer* out, Buffer* in, const string& message)
{
    string reply;
    Send([&] { out->size = message.copy(out->bytes, 1024) ? message.size() : 0; });
    Receive([&] { reply.assign(in->bytes, in->size); });
    return reply;
}

/// Sends the messages that are given in hexadecimal, and prints the replies so.
void
Replay(Buffer* out, Buffer* in)
{
    std::istringstream list(g_settings["messages"]);
    for (string hex; std::getline(list, hex, ',');)
    {
        string message;
        for (size_t i = 0; i < hex.size(); i += 2)
        {
            message += char(std::stoi(hex.substr(i, 2), nullptr, 16));
        }
        for (uint8_t byte : Exchange(out, in, message))
        {
            printf("%02x", byte);
        }
        std::cout << std::endl;
    }
}

string
Field(int number, const string& bytes) // of under 128 bytes
{
    return string{char(number << 3 | 2), char(bytes.size())} + bytes;
}

string
Discrete(const string& message, char value)
{
    const string url = "type.googleapis.com/ns3_ai_gym." + message;
    return "\x08\x01" + Field(2, Field(1, url) + Field(2, string{8, value}));
}

/// Shows one of four values, and pays 1 for the action that repeats it.
void
Guess(Buffer* out, Buffer* in)
{
    const string run = g_settings.count("run") ? g_settings["run"] : getenv("NS_GLOBAL_VALUE") + 7;
    std::mt19937 draw(std::stoul(run));
    Exchange(out,
             in,
             Field(1, Discrete("DiscreteSpace", 4)) + Field(2, Discrete("DiscreteSpace", 4)));
    bool hit = false;
    for (int left = std::stoi(g_settings["steps"]), hits = 0; left >= 0; --left)
    {
        const char shown = draw() % 4;
        const string reply =
            Exchange(out,
                     in,
                     Field(1, Discrete("DiscreteDataContainer", shown)) +
                         (hit ? string("\x15\0\0\x80\x3f", 5) : "") + (left ? "" : "\x18\x01") +
                         Field(5, "hits=" + std::to_string(hits)));
        if (reply == "\x10\x01")
        {
            return;
        }
        hit = shown == (reply.back() < 4 ? reply.back() : 0); // protobuf leaves a zero out
        hits += hit;
    }
}

int
main(int argc, char** argv)
{
    for (int i = 1; i < argc; ++i)
    {
        const char* equals = std::strchr(argv[i], '=');
        g_settings[string(argv[i] + 2, equals - argv[i] - 2)] = equals + 1;
    }
    const string mode = g_settings["mode"], fault = g_settings["fault"];
    while (g_settings.count("after") && access(g_settings["after"].c_str(), F_OK))
    {
        usleep(1000);
    }
    if (fault == "creator")
    {
        ipc::shared_memory_object::remove(g_settings["segment"].c_str());
        ipc::managed_shared_memory own(ipc::create_only, g_settings["segment"].c_str(), 4096);
        pause();
    }
    if (fault == "shmget")
    {
        shmat(shmget(std::stoi(g_settings["key"]), 4096, 0600 | IPC_CREAT), nullptr, 0);
        pause();
    }
    ipc::managed_shared_memory segment(ipc::open_only, g_settings["segment"].c_str());
    const char* observation = g_settings["observation"].c_str();
    const char* action = g_settings["action"].c_str();
    g_sync = segment.find<Lockable>(g_settings["sync"].c_str()).first;

    if (mode == "replay" || mode == "guess")
    {
        (mode == "guess" ? Guess : Replay)(segment.find<Buffer>(observation).first,
                                           segment.find<Buffer>(action).first);
        return std::stoi(g_settings["status"]);
    }
    if (mode == "listener")
    {
        Receive([&] { std::cout << *segment.find<double>(action).first << ' '; });
    }
    for (int step = 0; step < std::stoi(g_settings["steps"]); ++step)
    {
        if (mode == "vector")
        {
            auto terms = segment.find<Vector<Terms>>(observation).first;
            auto sums = segment.find<Vector<double>>(action).first;
            Send([&] { terms->push_back({uint8_t(step), 0.5}); });
            Receive([&] {
                for (double sum : *sums)
                {
                    std::cout << sum << ' ';
                }
            });
            continue;
        }
        // As bytes, since Boost would notice some of the wrong sizes that the tests give.
        Send([&] { *(Terms*)segment.find<char>(observation).first = {uint8_t(step), 0.5}; });
        if (mode != "monologue")
        {
            Receive([&] { std::cout << *segment.find<double>(action).first << ' '; });
        }
        std::cerr << string(fault == "talk" ? 1 << 20 : 0, '.');
        if (fault == "crash")
        {
            std::cerr << "last words" << std::endl;
            raise(SIGKILL);
        }
        while (fault == "hang")
        {
            pause();
        }
    }
    if (fault != "no-flag")
    {
        Send([] { g_sync->finished = 1; });
    }
    return std::stoi(g_settings["status"]);
}
