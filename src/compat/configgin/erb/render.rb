# Renders one job. The request comes on standard input; messages.ts describes it and the answer.
module Belay
  # Not a StandardError, so that a template's own `rescue` lets it through.
  class LinkNotResolved < Exception; end

  class Job
    MAX_OUTPUT_BYTES = 8 * 1024 * 1024

    def self.serve
      # Every job starts from one snapshot of memory, which holds the generator's state.
      srand
      request = JSON.parse($stdin.read)
      job = new(request)
      outcomes = request['templates'].map { job.render(_1['path'], _1['source'].unpack1('m0')) }
      [STDOUT, STDERR].each(&:flush)
      JSON.generate(outcomes)
    end

    def initialize(request)
      @spec, @links = request.values_at('spec', 'links')
    end

    def render(path, source)
      @wanted_link = nil
      outcome = attempt(path, source)
      @wanted_link ? { kind: 'needsLink', link: @wanted_link } : outcome
    end

    private

    def attempt(path, source)
      output = source.include?('<%') ? evaluate(path, source.force_encoding('UTF-8')) : source
      raise "the output is larger than #{MAX_OUTPUT_BYTES >> 20} MiB" if output.bytesize > MAX_OUTPUT_BYTES

      { kind: 'rendered', output: [output].pack('m0') }
    rescue Exception => e
      { kind: 'failed', **describe(e, path) }
    end

    def evaluate(path, source)
      erb = ERB.new(source, trim_mode: '-')
      erb.filename = path
      erb.result(Context.new(parse(@spec), method(:find_link)).belay_binding)
    end

    def find_link(name)
      return nil unless @links.key?(name)
      return parse(@links[name]) if @links[name]

      @wanted_link ||= name
      raise LinkNotResolved
    end

    # Each template parses its own copy, so what one changes no other sees.
    def parse(json) = JSON.parse(json, allow_nan: true, max_nesting: false)

    def describe(error, path)
      message = error.message.dup.force_encoding('UTF-8').scrub.gsub(/\e\[[\d;]*m/, '')
      speaks_for_itself = error.instance_of?(RuntimeError) || error.class.name&.start_with?('Bosh::')
      message = "#{message} (#{error.class})" unless speaks_for_itself
      # A syntax error has its place in the message rather than the backtrace.
      places = error.is_a?(SyntaxError) ? [message] : error.backtrace.to_a
      place = /\A#{Regexp.escape(path)}:(\d+): ?/
      line = places.filter_map { _1[place, 1] }.first
      { line: line&.to_i, message: message.sub(place, '')[0, 4000] }
    end
  end
end
