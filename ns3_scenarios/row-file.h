// A CSV file without a header, written a row at a time.

#ifndef NETDUEL_ROW_FILE_H
#define NETDUEL_ROW_FILE_H

#include <cerrno>
#include <charconv>
#include <fstream>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

namespace netduel
{

/// A cell is a number, a text, an optional one of these, or a vector of numbers, which spaces
/// part. Numbers read back exactly. A failed write throws.
class RowFile
{
  public:
    void Open(const std::string& path)
    {
        m_path = path;
        m_file.open(path);
        Check();
    }

    template <typename... Cells>
    void Write(const Cells&... cells)
    {
        m_row.clear();
        ((Put(cells), m_row += ','), ...);
        m_row.back() = '\n';
        m_file << m_row;
        Check();
    }

    void Close()
    {
        m_file.close();
        Check();
    }

  private:
    void Check() const
    {
        if (!m_file)
        {
            throw std::system_error(errno, std::generic_category(), "writing " + m_path);
        }
    }

    template <typename T>
        requires std::is_arithmetic_v<T>
    void Put(T number)
    {
        char digits[32];
        m_row.append(digits, std::to_chars(digits, std::end(digits), number).ptr);
    }

    void Put(std::string_view text)
    {
        m_row += '"';
        for (const char letter : text)
        {
            m_row.append(letter == '"' ? 2 : 1, letter);
        }
        m_row += '"';
    }

    template <typename T>
    void Put(const std::optional<T>& value)
    {
        if (value)
        {
            Put(*value);
        }
    }

    template <typename T>
    void Put(const std::vector<T>& values)
    {
        for (std::size_t i = 0; i < values.size(); ++i)
        {
            m_row.append(i > 0, ' ');
            Put(values[i]);
        }
    }

    std::string m_path;
    std::ofstream m_file;
    std::string m_row;
};

} // namespace netduel

#endif
