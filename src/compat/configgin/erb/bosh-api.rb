# The methods that a BOSH template can call.

# Templates rescue these by name. BOSH has had them in two modules.
module Bosh
  module Template
    class UnknownProperty < StandardError; end
    class UnknownLink < StandardError; end
  end

  module Common
    Template = Bosh::Template
  end
end

module Belay
  # A map whose keys read as methods, all the way down.
  class Fields < OpenStruct
    def self.from(value)
      case value
      when Hash then new(value.transform_values { from(_1) })
      when Array then value.map { from(_1) }
      else value
      end
    end
  end

  # Templates list the networks with spec.networks.methods(false).
  class SpecFields < Fields
    def methods(inherited = true) = inherited ? super : to_h.keys
  end

  # Ends a chain such as if_p(...) { }.else_if_link(...) { }.else { }, once one of its branches has run.
  class Decided
    def else = nil
    def else_if_p(*) = self
    def else_if_link(*) = self
  end

  # Continues such a chain while none has.
  class Undecided
    def initialize(scope) = @scope = scope
    def else = yield
    def else_if_p(...) = @scope.if_p(...)
    def else_if_link(...) = @scope.if_link(...)
  end

  # Templates define methods and variables of their own on their context, so ours carry a prefix.
  module Properties
    def p(names, *default)
      names = Array(names)
      names.each do |name|
        value = belay_lookup(name)
        return value unless value.nil?
      end
      return default.first unless default.empty?

      raise Bosh::Template::UnknownProperty, "#{belay_subject} has no property #{names.map { "'#{_1}'" }.join(' or ')}"
    end

    def if_p(*names)
      values = names.map { belay_lookup(_1) }
      return Undecided.new(self) if values.include?(nil)

      yield(*values)
      Decided.new
    end

    private

    def belay_lookup(name)
      name.split('.').reduce(@belay_properties) { |parent, key| parent[key] if parent.is_a?(Hash) }
    end
  end

  class Instance
    include Properties
    attr_reader :name, :index, :id, :az, :address, :bootstrap

    def initialize(link_name, fields)
      @link_name = link_name
      @name, @index, @id, @az, @address, @bootstrap = fields.values_at(*%w[name index id az address bootstrap])
      @belay_properties = fields['properties']
    end

    def properties = @belay_properties

    private def belay_subject = "an instance of link '#{@link_name}'"
  end

  class Link
    include Properties
    attr_reader :instances

    def initialize(name, fields)
      @name = name
      @address = fields['address']
      @belay_properties = fields['properties']
      @instances = fields['instances'].map { Instance.new(name, _1) }
    end

    def properties = @belay_properties

    # Kubernetes has one name for a Service, whatever zones or health the criteria ask for.
    def address(_criteria = nil) = @address

    private def belay_subject = "link '#{@name}'"
  end

  # What `self` is in a template.
  class Context
    include Properties
    attr_reader :spec, :name, :index, :properties

    # `links[name]` gives that link's fields or nil.
    def initialize(spec, links)
      @belay_links = links
      @belay_properties = spec['properties'] || {}
      @spec = SpecFields.from(spec.merge('links' => links))
      @properties = Fields.from(@belay_properties)
      @name = spec.dig('job', 'name')
      @index = spec['index']
    end

    def raw_properties = @belay_properties

    def link(name)
      belay_link(name) or raise Bosh::Template::UnknownLink, "the job consumes no link '#{name}'"
    end

    def if_link(name)
      found = belay_link(name)
      return Undecided.new(self) unless found

      yield found
      Decided.new
    end

    def belay_binding = binding

    private

    def belay_subject = 'the job'

    def belay_link(name)
      fields = @belay_links[name]
      Link.new(name, fields) if fields&.key?('instances')
    end
  end
end
