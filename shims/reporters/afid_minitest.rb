# Reports the tests of minitest. lib/lang/result_lines.h describes what it writes.
#
# Ruby loads this before the project, which may choose its own version of minitest. So it waits until
# the class that it extends has been defined.
module AfidMinitest
  FOLDER = ENV.delete("AFID_TEST_FOLDER")

  class << self
    # The number in a spec's name changes when another is put before it.
    def name_of(group, method)
      "#{group}##{method.to_s.sub(/\Atest_\d{4}_(?!anonymous\z)/, "")}"
    end

    def write(line)
      @file ||= File.open("#{FOLDER}/results.jsonl", "a").tap { |file| file.sync = true }
      @file.write("#{JSON.generate(line)}\n")
    end

    def text(bytes)
      bytes.to_s.dup.force_encoding("UTF-8").scrub
    end

    def describe(failure)
      if failure.is_a?(Minitest::UnexpectedError)
        return { report: text(failure.error.full_message(highlight: false, order: :top)) }
      end
      frames = (failure.backtrace || []).grep_v(%r{/minitest(/|\.rb)}).filter_map do |place|
        match = place.match(/\A(.*?):(\d+):in [`'](.*)'\z/)
        match && { file: text(match[1]), line: match[2].to_i, function: text(match[3]) }
      end
      { check: true, message: text(failure.message), frames: frames }
    end

    def select_tests
      return unless File.exist?("#{FOLDER}/only.json")
      only = JSON.parse(File.read("#{FOLDER}/only.json", encoding: "UTF-8")).to_h { |name| [name, 1] }
      Minitest::Test.singleton_class.prepend(Module.new do
        define_method(:runnable_methods) do
          super().select { |method| only.key?(AfidMinitest.name_of(name, method)) }
        end
      end)
    end
  end

  module Reporter
    def start
      require "json"
      AfidMinitest.select_tests
      AfidMinitest.write(event: "begin")
      super
    end

    def prerecord(group, method)
      AfidMinitest.write(event: "start", name: AfidMinitest.name_of(group.name, method))
      (@afid_running ||= []) << method
      super
    end

    def record(result)
      status = result.skipped? ? "skipped" : result.passed? ? "passed" : "failed"
      line = { event: "result", name: AfidMinitest.name_of(result.klass, result.name),
               file: result.source_location&.first, status: status }
      AfidMinitest.write(status == "failed" ? line.merge(AfidMinitest.describe(result.failure)) : line)
      super
      @afid_running&.pop # a reporter that stops the run at a failure raises before this
    end

    def report
      AfidMinitest.write(event: "end") if (@afid_running || []).empty?
      super
    end
  end

  watch = TracePoint.new(:end) do |point|
    next unless Module.instance_method(:name).bind(point.self).call == "Minitest::CompositeReporter"
    watch.disable
    point.self.prepend(Reporter)
  end
  watch.enable if FOLDER
end
